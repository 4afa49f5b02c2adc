package dev.nsmith.source;

import dev.nsmith.rules.RuleParser;
import dev.nsmith.util.Json;
import java.io.BufferedReader;
import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.CharBuffer;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.comments.CommentLine;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.Parser;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.resolver.Resolver;

/** Reads YAML or JSON an object at a time, even inside a List, so that memory does not grow with the file. */
final class NodeReader extends Composer {
    static final String TOO_DEEP = "is nested deeper than the limit of " + RuleParser.MAX_DEPTH + " levels";

    private static final Pattern JSON_START = Pattern.compile("\\s*\\{\\s*\"");

    private final Meter meter;
    private final Consumer<Node> each;
    private int depth;
    private int nodes;

    private NodeReader(Parser parser, Meter meter, Consumer<Node> each) {
        super(parser, new Resolver(), options());
        this.meter = meter;
        this.each = each;
    }

    /** Gives each item of a top-level {@code items}, and each document that is not empty, less those items. */
    static void read(Reader text, Consumer<Node> each) {
        BufferedReader buffered = new BufferedReader(text);
        Meter meter = new Meter(buffered);
        try {
            Parser parser = isJson(buffered)
                    ? new JsonEvents(Json.MAPPER.createParser(meter))
                    : new ParserImpl(new StreamReader(meter), options());
            NodeReader reader = new NodeReader(parser, meter, each);
            while (reader.checkNode()) {
                reader.emit(reader.getNode());
            }
        } catch (YAMLException e) {
            throw SyntaxErrors.explain(e);
        } catch (UncheckedIOException e) {
            throw SyntaxErrors.explain(Objects.requireNonNull(e.getCause()));
        } catch (IOException e) {
            throw SyntaxErrors.explain(e);
        }
    }

    private static boolean isJson(BufferedReader text) throws IOException {
        CharBuffer start = CharBuffer.allocate(256);
        text.mark(start.capacity());
        int last = 0;
        while (last >= 0 && start.hasRemaining()) {
            last = text.read(start);
        }
        text.reset();
        return JSON_START.matcher(start.flip()).lookingAt();
    }

    /** The library's own limits give way to ours, which can name a line and count what aliases expand to. */
    private static LoaderOptions options() {
        LoaderOptions options = new LoaderOptions();
        options.setCodePointLimit(Integer.MAX_VALUE);
        options.setMaxAliasesForCollections(Integer.MAX_VALUE);
        options.setNestingDepthLimit(Integer.MAX_VALUE);
        return options;
    }

    @Override
    protected void composeMappingChildren(List<NodeTuple> children, MappingNode map) {
        boolean items = depth == 1
                && parser.peekEvent() instanceof ScalarEvent name
                && name.getValue().equals("items");
        Node key = composeKeyNode(map);
        if (items && parser.checkEvent(Event.ID.SequenceStart)) {
            parser.getEvent();
            while (!parser.checkEvent(Event.ID.SequenceEnd)) {
                emit(composeValueNode(map));
            }
            parser.getEvent();
        } else {
            children.add(new NodeTuple(key, composeValueNode(map)));
        }
    }

    @Override
    protected Node composeScalarNode(String anchor, List<CommentLine> comments) {
        return counted(() -> super.composeScalarNode(anchor, comments));
    }

    @Override
    protected Node composeSequenceNode(String anchor) {
        return counted(() -> super.composeSequenceNode(anchor));
    }

    @Override
    protected Node composeMappingNode(String anchor) {
        return counted(() -> super.composeMappingNode(anchor));
    }

    private Node counted(Supplier<Node> compose) {
        Mark at = parser.peekEvent().getStartMark();
        meter.restartAt(at);
        if (++nodes > Limits.NODES_PER_OBJECT) {
            throw new BadFileException(
                    at, "one object is over the limit of " + Limits.NODES_PER_OBJECT + " keys and values");
        }
        if (depth++ > RuleParser.MAX_DEPTH) {
            throw new BadFileException(at, TOO_DEEP);
        }
        Node node = compose.get();
        depth--;
        return node;
    }

    private void emit(Node object) {
        nodes = 0;
        if (!object.getTag().equals(Tag.NULL)) {
            each.accept(object);
        }
    }

    /** Stops the library within a value that is too long, which it would otherwise read to the end. */
    private static final class Meter extends FilterReader {
        /** The parsers read a little past the value that they are at. */
        private static final int READ_AHEAD = 16 * 1024;

        private int sinceLastNode;
        private int line = 1;

        Meter(Reader in) {
            super(in);
        }

        void restartAt(Mark node) {
            sinceLastNode = 0;
            line = node.getLine() + 1;
        }

        @Override
        public int read(char[] buffer, int offset, int length) throws IOException {
            if (sinceLastNode > Limits.VALUE_CHARACTERS + READ_AHEAD) {
                throw new BadFileException(line, "a value or comment is over the limit of 1 MiB");
            }
            int count = super.read(buffer, offset, length);
            sinceLastNode += Math.max(0, count);
            return count;
        }
    }
}
