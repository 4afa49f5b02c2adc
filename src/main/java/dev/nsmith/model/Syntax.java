package dev.nsmith.model;

import dev.nsmith.util.Text;
import dev.nsmith.util.UserError;
import java.util.Locale;
import java.util.regex.Pattern;

/** What the API server accepts as names, keys and values. A patch that breaks these fails the whole request. */
public final class Syntax {
    /** For all of an object's annotations together, keys included. */
    public static final int MAX_ANNOTATION_BYTES = 256 * 1024;

    private static final String DNS_LABEL = "[a-z0-9](?:[-a-z0-9]*[a-z0-9])?";
    private static final Pattern NAMESPACE = Pattern.compile(DNS_LABEL);
    private static final Pattern SUBDOMAIN = Pattern.compile(DNS_LABEL + "(?:\\." + DNS_LABEL + ")*");
    private static final Pattern SEGMENT = Pattern.compile("[A-Za-z0-9](?:[-A-Za-z0-9_.]*[A-Za-z0-9])?");

    private Syntax() {}

    public static boolean isNamespaceName(String name) {
        return name.length() <= 63 && NAMESPACE.matcher(name).matches();
    }

    public static void requireNamespaceName(String what, String name) {
        if (!isNamespaceName(name)) {
            throw new UserError(what + ": " + Text.quote(name)
                    + " is not a namespace name (up to 63 of a-z, 0-9 and -; no patterns)");
        }
    }

    public static boolean isSubdomain(String name) {
        return name.length() <= 253 && SUBDOMAIN.matcher(name).matches();
    }

    /** The least that every kind demands of a name; most also demand {@link #isSubdomain}. */
    public static boolean isObjectName(String name) {
        return !name.isEmpty() && !name.equals(".") && !name.equals("..") && !name.contains("/") && !name.contains("%");
    }

    public static boolean isKey(Key key) {
        // Only an annotation's prefix may hold capitals.
        String name = key.isLabel() ? key.name() : key.name().toLowerCase(Locale.ROOT);
        int slash = name.indexOf('/');
        return (slash < 0 || isSubdomain(name.substring(0, slash))) && isSegment(name.substring(slash + 1));
    }

    public static boolean isLabelValue(String value) {
        return value.isEmpty() || isSegment(value);
    }

    private static boolean isSegment(String text) {
        return text.length() <= 63 && SEGMENT.matcher(text).matches();
    }
}
