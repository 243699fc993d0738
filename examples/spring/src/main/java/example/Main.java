package example;

import java.time.LocalDate;
import java.time.ZoneOffset;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;

/** Sends three days of made-up visits to the port that it is given, and prints the counts. */
public final class Main {
  private Main() {}

  /** Takes the port. */
  public static void main(String[] args) {
    int port = Integer.parseInt(args[0]);
    try (AnnotationConfigApplicationContext app = new AnnotationConfigApplicationContext()) {
      app.registerBean(
          LettuceConnectionFactory.class, () -> new LettuceConnectionFactory("127.0.0.1", port));
      app.registerBean(
          StringRedisTemplate.class,
          () -> new StringRedisTemplate(app.getBean(LettuceConnectionFactory.class)));
      app.register(SketchVisitors.class, BitmapVisitors.class);
      app.refresh();
      run(app.getBean(SketchVisitors.class), app.getBean(BitmapVisitors.class));
    }
  }

  private static void run(SketchVisitors sketches, BitmapVisitors bitmaps) {
    LocalDate today = LocalDate.now(ZoneOffset.UTC);
    for (int ago = 2; ago >= 0; ago--) {
      LocalDate day = today.minusDays(ago);
      for (int view = 0; view < 300; view++) {
        long user = 1000L * (view % 200 + 50 * ago);
        sketches.visit("/home", "user-" + user, day);
        bitmaps.visit(user, day);
      }
    }
    LocalDate first = today.minusDays(2);
    System.out.println("views today: " + sketches.views("/home", today));
    System.out.println("visitors today, by sketch: " + sketches.visitors("/home", today));
    System.out.println("in three days, by sketch: " + sketches.visitors("/home", first, today));
    System.out.println("visitors today, by bitmap: " + bitmaps.onAnyDay(today, today));
    System.out.println("in three days, by bitmap: " + bitmaps.onAnyDay(first, today));
    System.out.println("on all three days: " + bitmaps.onEveryDay(first, today));
    System.out.println("user 7000 came today: " + bitmaps.wasActive(7000, today));
  }
}
