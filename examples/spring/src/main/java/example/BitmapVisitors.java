package example;

import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import org.springframework.data.redis.connection.RedisStringCommands.BitOperation;
import org.springframework.data.redis.core.RedisCallback;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.stereotype.Service;

/** Counts active users exactly, with a bitmap for each day and a bit for each user. */
@Service
public class BitmapVisitors {
  private final StringRedisTemplate redis;

  /** Takes the application's template. */
  public BitmapVisitors(StringRedisTemplate redis) {
    this.redis = redis;
  }

  private static byte[] bytes(String key) {
    return key.getBytes(StandardCharsets.UTF_8);
  }

  /** Records that a user was active. */
  public void visit(long user, LocalDate day) {
    redis.opsForValue().setBit("dau:" + day, user, true);
  }

  /** Tells whether a user was active on a day. */
  public boolean wasActive(long user, LocalDate day) {
    return redis.opsForValue().getBit("dau:" + day, user);
  }

  /** Returns the users who were active on any of some days. */
  public long onAnyDay(LocalDate first, LocalDate last) {
    return count(BitOperation.OR, first, last);
  }

  /** Returns the users who were active on all of some days. */
  public long onEveryDay(LocalDate first, LocalDate last) {
    return count(BitOperation.AND, first, last);
  }

  private long count(BitOperation operation, LocalDate first, LocalDate last) {
    byte[][] days =
        first.datesUntil(last.plusDays(1)).map(day -> bytes("dau:" + day)).toArray(byte[][]::new);
    String result = "range:" + operation + ":" + first + ":" + last;
    RedisCallback<Long> combine =
        connection -> {
          connection.stringCommands().bitOp(operation, bytes(result), days);
          return connection.stringCommands().bitCount(bytes(result));
        };
    long count = redis.execute(combine);
    redis.delete(result);
    return count;
  }
}
