package dev.nsmith.core.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Syntax;
import dev.nsmith.kube.model.Text;
import java.util.function.BiConsumer;

/** Refuses the keys and values that Kubernetes would refuse, whatever their placeholders stand for. */
public final class KeySyntax {
    static final String PLACEHOLDER_IN_KEY = "a key cannot hold a placeholder; they work in values only";

    private static final String SEGMENT =
            "up to 63 letters, digits, '-', '_' and '.', with a letter or digit at each end";

    private KeySyntax() {}

    public static void checkKey(Key key, Field field) {
        if (key.name().contains("${")) {
            field.error(PLACEHOLDER_IN_KEY);
        } else if (!Syntax.isKey(key)) {
            field.error(Text.quote(key.name()) + " is not a valid "
                    + key.section().noun() + " key; use " + SEGMENT + ", after an optional prefix like example.com/");
        }
    }

    /** Checks each key in the holder's {@code labels} and {@code annotations} maps, and hands it on with its value. */
    static void eachKey(Field holder, BiConsumer<Key, Field> action) {
        for (Key.Section section : Key.Section.ALL) {
            for (Field entry : holder.get(section.field()).entries()) {
                Key key = new Key(section, entry.name());
                checkKey(key, entry);
                action.accept(key, entry);
            }
        }
    }

    static void checkValue(Key key, Template value, Field field) {
        if (key.isLabel()) {
            checkLabelValue(value, field);
        } else if ((key.name() + sample(value)).getBytes(UTF_8).length > Syntax.MAX_ANNOTATION_BYTES) {
            field.error("is over the 256 KiB that Kubernetes allows for all annotations of an object; shorten it");
        }
    }

    static void checkLabelValue(Template value, Field field) {
        if (!Syntax.isLabelValue(sample(value))) {
            field.refuse("is not a valid label value; use " + SEGMENT);
        }
    }

    /** The text with the most harmless value for each placeholder. */
    public static String sample(Template value) {
        return value.render(placeholder -> "x");
    }
}
