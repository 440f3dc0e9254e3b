// A small web server for jvm.cfg. As any Java program, it is slow until its code is compiled.
import com.sun.net.httpserver.HttpServer;
import java.net.InetSocketAddress;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

public class Server {
    static byte[] page() {
        return IntStream.range(0, 50)
                .mapToObj(number -> String.format("%d: %x", number, number * number))
                .sorted()
                .collect(Collectors.joining("\n"))
                .getBytes();
    }

    public static void main(String[] arguments) throws Exception {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        var address = new InetSocketAddress("127.0.0.1", Integer.parseInt(arguments[0]));
        var server = HttpServer.create(address, 128);

        server.createContext("/", exchange -> {
            byte[] body = page();
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        server.setExecutor(Executors.newFixedThreadPool(2));
        server.start();
        System.out.println("ready");
    }
}
