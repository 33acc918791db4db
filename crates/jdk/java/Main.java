import java.io.BufferedReader;
import java.io.InputStreamReader;

/** Answers each step on standard input with a line that describes the next quiet point. */
final class Main {
    public static void main(String[] args) throws Exception {
        var input = new BufferedReader(new InputStreamReader(System.in));
        Player player = null;
        for (String line; (line = input.readLine()) != null; ) {
            if (line.startsWith("build ")) {
                player = new Player();
            }
            System.out.println(player.play(line.split(" ")));
        }
        // A script that was cut short leaves workers at their gates.
        System.exit(0);
    }
}
