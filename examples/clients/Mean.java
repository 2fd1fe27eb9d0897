// Column means, with the JDK alone (17 or later): java Mean.java
//
// The JDK reads no JSON, so this asks for CSV. With a JSON library, ask for ?layout=flat, which
// makes `data` a double[] at any rank, and branch on a problem's `code`.

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;

public class Mean {
    static final String URL = System.getenv().getOrDefault("TENSORD_URL", "http://localhost:8080");
    static final String KEY = System.getenv().getOrDefault("TENSORD_KEY", "");
    static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /** An error from tensord. Its message is the problem's JSON. */
    static class Problem extends IOException {
        private static final long serialVersionUID = 1;
        final int status;

        Problem(HttpResponse<String> response) {
            super(response.body());
            status = response.statusCode();
        }
    }

    /** Calls an op whose result is a vector. */
    static double[] call(String op, String arguments) throws IOException, InterruptedException {
        var request = HttpRequest.newBuilder(URI.create(URL + "/" + op))
                .header("Content-Type", "application/json")
                .header("Accept", "text/csv")
                .timeout(Duration.ofSeconds(60))
                .POST(HttpRequest.BodyPublishers.ofString(arguments));
        if (!KEY.isEmpty()) request.header("Authorization", "Bearer " + KEY);

        var response = CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofString());
        if (response.statusCode() != 200) throw new Problem(response);
        return response.body().lines().mapToDouble(Double::parseDouble).toArray();
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        String arguments = """
                {"input": [[1, 2], [3, 5]], "axis": %d}""";
        double[] means = call("mean", arguments.formatted(0));
        System.out.println("means: " + means[0] + " " + means[1]);
        try {
            call("mean", arguments.formatted(2));
        } catch (Problem problem) {
            if (problem.status != 422) throw problem;
            System.out.println("refused: " + problem.getMessage());
        }
    }
}
