package dev.nsmith.core.rules;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.kube.model.Spelling;
import dev.nsmith.kube.model.Text;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A value of a manifest that is being checked. Asking for the wrong type notes an error and gives nothing, so that
 * one pass finds every problem. All fields of a manifest share their lists of findings.
 */
public record Field(JsonNode json, FieldPath path, List<Finding> errors, List<Finding> warnings) {
    static Field root(JsonNode json) {
        return new Field(json, FieldPath.ROOT, new ArrayList<>(), new ArrayList<>());
    }

    String name() {
        return path.name();
    }

    /** A null counts as absent, because the API server drops it. */
    public boolean isPresent() {
        return !json.isMissingNode() && !json.isNull();
    }

    public Field get(String name) {
        return new Field(json.path(name), path.field(name), errors, warnings);
    }

    public Field required(String remedy) {
        if (!isPresent()) {
            error("is required; " + remedy);
        }
        return this;
    }

    /** Refuses an empty list, which could mean all or none. */
    public Field notEmpty(String doubt) {
        if (json.isArray() && json.isEmpty()) {
            error("is empty, which could mean " + doubt);
        }
        return this;
    }

    /** Refuses anything but a map of these fields. */
    public Field allowing(List<String> known) {
        entries().forEach(field -> field.refuseUnlessAmong(known));
        return this;
    }

    void refuseUnlessAmong(List<String> known) {
        if (!known.contains(name())) {
            error("unknown field; " + Spelling.advise(name(), known));
        }
    }

    /** The entries of a map or the items of a list, with no demand that it is either. */
    List<Field> parts() {
        return json.isArray()
                ? IntStream.range(0, json.size())
                        .mapToObj(index -> new Field(json.path(index), path.item(index), errors, warnings))
                        .toList()
                : json.propertyStream().map(entry -> get(entry.getKey())).toList();
    }

    List<Field> entries() {
        return is(json.isObject(), "a map") ? parts() : List.of();
    }

    public List<Field> items() {
        List<Field> items = is(json.isArray(), "a list") ? parts() : List.of();
        items.stream().filter(item -> !item.isPresent()).forEach(item -> item.error("is empty; fill it in or drop it"));
        return items.stream().filter(Field::isPresent).toList();
    }

    List<String> texts() {
        return items().stream().flatMap(item -> item.text().stream()).toList();
    }

    public Optional<String> text() {
        return is(json.isTextual(), json.isContainerNode() ? "text" : "text in quotes")
                ? Optional.of(json.asText())
                : Optional.empty();
    }

    /** Refuses a text that is not valid, and gives it all the same. Without a text, it gives an empty one. */
    public String text(Predicate<String> valid, String fault) {
        Optional<String> text = text();
        text.filter(valid.negate()).ifPresent(unused -> refuse(fault));
        return text.orElse("");
    }

    @Nullable
    Instant instant() {
        try {
            return text().map(Instant::parse).orElse(null);
        } catch (DateTimeParseException e) {
            refuse("is not a time; write it like 2027-01-01T00:00:00Z");
            return null;
        }
    }

    Optional<String> oneOf(List<String> words) {
        Optional<String> word = text();
        word.filter(typed -> !words.contains(typed))
                .ifPresent(typed ->
                        error("unknown " + name() + " " + Text.quote(typed) + "; " + Spelling.advise(typed, words)));
        return word.filter(words::contains);
    }

    public boolean flag(boolean otherwise) {
        return is(json.isBoolean(), "true or false") ? json.asBoolean() : otherwise;
    }

    public int integer(int otherwise) {
        return is(json.canConvertToExactIntegral() && json.canConvertToInt(), "a whole number of 32 bits")
                ? json.asInt()
                : otherwise;
    }

    public void error(String message) {
        errors.add(new Finding(path, message));
    }

    /** An error that begins with the text, in quotes. */
    public void refuse(String fault) {
        error(Text.quote(json.asText()) + " " + fault);
    }

    public void warn(String message) {
        warnings.add(new Finding(path, message));
    }

    private boolean is(boolean fits, String wanted) {
        if (!fits && isPresent()) {
            error("must be " + wanted + ", not " + found());
        }
        return fits;
    }

    private String found() {
        if (json.isContainerNode()) {
            return json.isArray() ? "a list" : "a map";
        }
        return json.isTextual() ? "the text " + Text.quote(json.asText()) : Text.shorten(json.asText(), 70);
    }
}
