import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.HexFormat;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Sends each line of "PARTITION TIME HEX" to a broker and topic. A value of "-" is null. */
public class Produce {
  public static void main(String[] arguments) {
    var bytes = new ByteArraySerializer();
    Map<String, Object> settings = Map.of("bootstrap.servers", arguments[0]);
    try (var producer = new KafkaProducer<>(settings, bytes, bytes)) {
      new BufferedReader(new InputStreamReader(System.in)).lines().forEach(line -> {
        String[] words = line.split(" ");
        byte[] value = words[2].equals("-") ? null : HexFormat.of().parseHex(words[2]);
        producer.send(new ProducerRecord<>(
            arguments[1], Integer.valueOf(words[0]), Long.valueOf(words[1]), null, value));
      });
    }
  }
}
