<?php

// Sends three days of made-up visits to the port that it is given, and prints the counts.

declare(strict_types=1);

use Example\BitmapVisitors;
use Example\SketchVisitors;

require __DIR__ . '/BitmapVisitors.php';
require __DIR__ . '/SketchVisitors.php';

$redis = new Redis();
$redis->connect('127.0.0.1', (int) $argv[1]);
$sketches = new SketchVisitors($redis);
$bitmaps = new BitmapVisitors($redis);

$days = [];
for ($ago = 2; $ago >= 0; $ago--) {
    $day = gmdate('Y-m-d', time() - $ago * 86400);
    $days[] = $day;
    for ($view = 0; $view < 300; $view++) {
        $user = 1000 * ($view % 200 + 50 * $ago);
        $sketches->visit('/home', "user-$user", $day);
        $bitmaps->visit($user, $day);
    }
}
$today = $days[2];
echo 'views today: ', $sketches->views('/home', $today), "\n";
echo 'visitors today, by sketch: ', $sketches->visitors('/home', $today), "\n";
echo 'in three days, by sketch: ', $sketches->visitors('/home', ...$days), "\n";
echo 'visitors today, by bitmap: ', $bitmaps->onAnyDay($today), "\n";
echo 'in three days, by bitmap: ', $bitmaps->onAnyDay(...$days), "\n";
echo 'on all three days: ', $bitmaps->onEveryDay(...$days), "\n";
echo 'user 7000 came today: ', var_export($bitmaps->wasActive(7000, $today), true), "\n";
