package example;

import java.time.Duration;
import java.time.LocalDate;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.stereotype.Service;

/** Counts the visitors of each page with a HyperLogLog for each day. */
@Service
public class SketchVisitors {
  private final StringRedisTemplate redis;

  /** Takes the application's template. */
  public SketchVisitors(StringRedisTemplate redis) {
    this.redis = redis;
  }

  private static String key(String page, LocalDate day) {
    return "uv:" + page + ":" + day;
  }

  /** Records a page view. */
  public void visit(String page, String visitor, LocalDate day) {
    redis.opsForHyperLogLog().add(key(page, day), visitor);
    redis.expire(key(page, day), Duration.ofDays(90));
    redis.opsForValue().increment("pv:" + page + ":" + day);
  }

  /** Returns the page views of a day. */
  public long views(String page, LocalDate day) {
    String count = redis.opsForValue().get("pv:" + page + ":" + day);
    return count == null ? 0 : Long.parseLong(count);
  }

  /** Returns the visitors of a day. */
  public long visitors(String page, LocalDate day) {
    return redis.opsForHyperLogLog().size(key(page, day));
  }

  /** Returns the visitors of some days, each counted once. */
  public long visitors(String page, LocalDate first, LocalDate last) {
    String[] days =
        first.datesUntil(last.plusDays(1)).map(day -> key(page, day)).toArray(String[]::new);
    String union = "range:" + page + ":" + first + ":" + last;
    long count = redis.opsForHyperLogLog().union(union, days);
    redis.expire(union, Duration.ofMinutes(10));
    return count;
  }
}
