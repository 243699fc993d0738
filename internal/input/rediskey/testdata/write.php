<?php
// Writes the keys of written.txt that start with "php", to the Redis on the given port. Then prints every key.
declare(strict_types=1);

const ODD = ["用户", "a\"b\\c/d", "é😀", "x\0y", "007"];

function write(Redis $redis, int $serializer, string $name, callable $id): void
{
    $redis->setOption(Redis::OPT_SERIALIZER, $serializer);
    for ($i = 0; $i < 40; $i++) {
        $redis->sAdd("$name:set:2020-07-01", $id($i));
        $redis->pfAdd("$name:hll:2020-07-01", [$id($i)]);
    }
}

$redis = new Redis();
$redis->connect('127.0.0.1', (int) $argv[1]);
$text = fn (int $i): string => ODD[$i] ?? "u$i";
write($redis, Redis::SERIALIZER_JSON, 'php-json', $text);
write($redis, Redis::SERIALIZER_PHP, 'php-text', $text);
write($redis, Redis::SERIALIZER_PHP, 'php-int', fn (int $i): int => $i - 3);
$redis->sAdd('php-other:set:2020-07-01', [1], 1.5, true, null, new stdClass());
$redis->setOption(Redis::OPT_SERIALIZER, Redis::SERIALIZER_IGBINARY);
$redis->sAdd('php-igbinary:set:2020-07-01', 'u1', 7);

$redis->setOption(Redis::OPT_SERIALIZER, Redis::SERIALIZER_NONE);
$keys = $redis->keys('*');
sort($keys, SORT_STRING);
foreach ($keys as $key) {
    $isSet = $redis->type($key) === Redis::REDIS_SET;
    $values = $isSet ? $redis->sMembers($key) : [$redis->get($key)];
    sort($values, SORT_STRING);
    echo $isSet ? 'sadd ' : 'set ', implode(' ', array_map('rawurlencode', [$key, ...$values])), "\n";
}
