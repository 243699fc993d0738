<?php

declare(strict_types=1);

namespace Example;

use Redis;

/** Counts the visitors of each page with a HyperLogLog for each day. */
final class SketchVisitors
{
    public function __construct(private Redis $redis)
    {
    }

    public function visit(string $page, string $visitor, string $day): void
    {
        $this->redis->multi()
            ->pfAdd("uv:$page:$day", [$visitor])
            ->expire("uv:$page:$day", 90 * 86400)
            ->incr("pv:$page:$day")
            ->exec();
    }

    public function views(string $page, string $day): int
    {
        return (int) $this->redis->get("pv:$page:$day");
    }

    /** Counts each visitor once, however many of the days they came on. */
    public function visitors(string $page, string ...$days): int
    {
        return $this->redis->pfCount(array_map(fn (string $day): string => "uv:$page:$day", $days));
    }
}
