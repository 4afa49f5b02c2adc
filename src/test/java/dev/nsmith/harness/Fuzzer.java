package dev.nsmith.harness;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Damages a sample at random, by its structure or by its bytes. {@code -Dfuzz.tries} and {@code -Dfuzz.seed} make a longer run. */
public final class Fuzzer {
    private static final List<String> VALUES = List.of(
            "null",
            "0",
            "-1",
            "1e999",
            "99999999999999999999",
            "true",
            "\"\"",
            "\"/\"",
            "\"/~\"",
            "\"/0/-\"",
            "\"${\"",
            "\"\\ud800\\u0000\\n\"",
            "[]",
            "{}",
            "[[]]",
            "[null]",
            "{\"\":{}}",
            "\"" + "/a".repeat(20_000) + "\"",
            "[".repeat(900) + "]".repeat(900),
            "{\"a\":".repeat(12_000) + "1" + "}".repeat(12_000));
    private static final String SPOT = "\"fuzz here\"";

    public interface Target {
        void accept(String input) throws Exception;
    }

    private Fuzzer() {}

    /** Fails with the input for which the target throws. The sample itself goes first. */
    public static void run(String sample, Target target) {
        Random random = new Random(Long.getLong("fuzz.seed", 14));
        JsonNode tree = Trees.parse(sample);
        for (int i = 0; i < Integer.getInteger("fuzz.tries", 1500); i++) {
            String input = i == 0 ? tree.toString() : damaged(tree, random);
            try {
                target.accept(input);
            } catch (Exception | AssertionError | StackOverflowError e) {
                throw new AssertionError("try %d: %.3000s".formatted(i, input), e);
            }
        }
    }

    private static String damaged(JsonNode sample, Random random) {
        JsonNode tree = sample.deepCopy();
        List<JsonNode> nodes = new ArrayList<>(List.of(tree));
        for (int i = 0; i < nodes.size(); i++) {
            nodes.get(i).forEach(nodes::add);
        }
        List<JsonNode> holders = nodes.stream().filter(node -> !node.isEmpty()).toList();
        for (int edits = random.nextInt(3); edits >= 0; edits--) {
            JsonNode holder = holders.get(random.nextInt(holders.size()));
            JsonNode value = random.nextBoolean()
                    ? Trees.of("fuzz here")
                    : nodes.get(random.nextInt(nodes.size())).deepCopy();
            if (holder instanceof ArrayNode array) {
                array.insert(random.nextInt(array.size() + 1), value);
            } else if (holder instanceof ObjectNode object && !object.isEmpty()) {
                String name = object.propertyStream()
                        .skip(random.nextInt(object.size()))
                        .findFirst()
                        .orElseThrow()
                        .getKey();
                JsonNode old = object.remove(name);
                switch (random.nextInt(5)) {
                    case 0 -> {}
                    case 1 ->
                        object.set(
                                name + nodes.get(random.nextInt(nodes.size())).asText(), old);
                    default -> object.set(name, value);
                }
            }
        }
        StringBuilder text =
                new StringBuilder(tree.toString().replace(SPOT, VALUES.get(random.nextInt(VALUES.size()))));
        if (random.nextInt(4) == 0) {
            int at = random.nextInt(text.length());
            text.replace(
                    at, Math.min(text.length(), at + random.nextInt(4)), String.valueOf((char) random.nextInt(0x100)));
        }
        return text.toString();
    }
}
