<?php

declare(strict_types=1);

namespace Example;

use Redis;

/** Counts active users exactly, with a bitmap for each day and a bit for each user. */
final class BitmapVisitors
{
    public function __construct(private Redis $redis)
    {
    }

    public function visit(int $user, string $day): void
    {
        $this->redis->setBit("dau:$day", $user, true);
    }

    public function wasActive(int $user, string $day): bool
    {
        return $this->redis->getBit("dau:$day", $user) === 1;
    }

    public function onAnyDay(string ...$days): int
    {
        return $this->count('OR', ...$days);
    }

    public function onEveryDay(string ...$days): int
    {
        return $this->count('AND', ...$days);
    }

    private function count(string $operation, string ...$days): int
    {
        $result = uniqid('range:');
        $this->redis->bitOp($operation, $result, ...array_map(fn (string $day): string => "dau:$day", $days));
        $count = $this->redis->bitCount($result);
        $this->redis->del($result);
        return $count;
    }
}
