#!/usr/bin/env bash
# Builds and lints the examples that use Redis's clients, so that their tests can run.
# It needs Maven, checkstyle, PHP with phpredis and phpcs, and Python with venv.
set -euo pipefail
cd "$(dirname "$0")"

mvn -q -B -f ../spring compile dependency:copy-dependencies
javac -Xlint:all,-classfile -Werror -cp '../spring/target/dependency/*' -d ../spring/target/classes ./*.java
# It reports what it finds as warnings, and exits with 0.
findings=$(checkstyle -c /google_checks.xml ../spring/src ./*.java)
if grep -F '[WARN]' <<<"$findings"; then exit 1; fi

phpcs -q --standard=PSR12 ../php

[ -x .venv/bin/mypy ] || { python3 -m venv .venv && .venv/bin/pip install -q -r requirements.txt; }
.venv/bin/ruff check -q --no-cache session.py
.venv/bin/ruff format -q --no-cache --check session.py
.venv/bin/mypy --strict --no-error-summary --cache-dir .venv/mypy-cache session.py
