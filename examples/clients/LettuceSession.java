import io.lettuce.core.RedisClient;
import io.lettuce.core.api.sync.RedisCommands;
import java.util.TreeSet;

/** A short session of Lettuce with its default settings. */
public final class LettuceSession {
  private LettuceSession() {}

  /** Takes the port. */
  public static void main(String[] args) {
    try (RedisClient client = RedisClient.create("redis://127.0.0.1:" + args[0])) {
      RedisCommands<String, String> redis = client.connect().sync();
      redis.pfadd("sketch", "ann", "bob", "cy");
      System.out.println("counted " + redis.pfcount("sketch"));
      redis.sadd("set", "b", "a");
      System.out.println(new TreeSet<String>(redis.smembers("set")));
      redis.watch("n");
      redis.multi();
      redis.incr("n");
      redis.setbit("bits", 9, 1);
      redis.bitcount("bits");
      System.out.println(redis.exec().stream().toList());
      System.out.println(redis.mget("n", "none"));
      System.out.println(new TreeSet<String>(redis.scan().getKeys()));
    }
  }
}
