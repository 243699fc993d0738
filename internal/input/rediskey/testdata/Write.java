import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.IntFunction;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.RedisTemplate;
import org.springframework.data.redis.serializer.RedisSerializer;

/** Writes the keys of written.txt that start with "spring", to the Redis on the given port. */
public class Write {
  static final List<String> ODD = List.of("用户", "a\"b\\c/d", "é😀", "x\0y", "007");

  public static void main(String[] args) {
    LettuceConnectionFactory redis = new LettuceConnectionFactory("127.0.0.1", Integer.parseInt(args[0]));
    redis.afterPropertiesSet();
    RedisTemplate<Object, Object> jdk = template(redis, null, null);
    RedisTemplate<Object, Object> mixed = template(redis, RedisSerializer.string(), null);
    RedisTemplate<Object, Object> json = template(redis, RedisSerializer.string(), RedisSerializer.json());
    RedisTemplate<Object, Object> jsonKeys = template(redis, RedisSerializer.json(), RedisSerializer.json());

    IntFunction<Object> text = i -> i < ODD.size() ? ODD.get(i) : "u" + i;
    write(jdk, "spring-jdk", text);
    write(jdk, "spring-long", i -> i - 3L);
    write(mixed, "spring-int", i -> i - 3);
    write(json, "spring-json", text);
    write(jsonKeys, "spring-jsonlong", i -> i - 3L);
    jdk.opsForSet().add("spring-small:set:2020-07-01", (short) -300, (byte) 9, Long.MIN_VALUE);
    jdk.opsForSet().add("spring-other:set:2020-07-01", new UUID(1, 2), 1.5, new int[] {1});
    json.opsForSet().add("spring-jsonother:set:2020-07-01", Map.of("id", 1));
    redis.destroy();
  }

  /** A serializer that is null stays at the template's default. */
  static RedisTemplate<Object, Object> template(LettuceConnectionFactory redis, RedisSerializer<?> keys, RedisSerializer<?> values) {
    RedisTemplate<Object, Object> template = new RedisTemplate<>();
    template.setConnectionFactory(redis);
    template.setKeySerializer(keys);
    template.setValueSerializer(values);
    template.afterPropertiesSet();
    return template;
  }

  static void write(RedisTemplate<Object, Object> template, String name, IntFunction<Object> id) {
    for (int i = 0; i < 40; i++) {
      template.opsForSet().add(name + ":set:2020-07-01", id.apply(i));
      template.opsForHyperLogLog().add(name + ":hll:2020-07-01", id.apply(i));
    }
  }
}
