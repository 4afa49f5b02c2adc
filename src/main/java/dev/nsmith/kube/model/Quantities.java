package dev.nsmith.kube.model;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.Quantity;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Kubernetes' quantities, by resource. */
public final class Quantities {
    private static final List<String> BINARY = List.of("", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei");
    private static final BigDecimal KIBI = BigDecimal.valueOf(1024);

    /** With few digits, since the cost of a sum grows with the gap between two exponents. */
    private static final Pattern PLAUSIBLE =
            Pattern.compile("\\+?(\\d{1,30}(\\.\\d{0,30})?|\\.\\d{1,30})([KMGTPE]i|[numkMGTPE]|[eE][-+]?\\d{1,2})?");

    /** As Kubernetes' IsIntegerResourceName has them. */
    private static final Pattern COUNTED = Pattern.compile(
            "pods|resourcequotas|services(\\.nodeports|\\.loadbalancers)?|replicationcontrollers|secrets|configmaps|persistentvolumeclaims|(?!requests\\.|.*kubernetes\\.io/).*/.*");

    private Quantities() {}

    /** Leaves out what is no quantity. */
    public static Map<String, BigDecimal> parse(JsonNode byResource) {
        Map<String, BigDecimal> amounts = new TreeMap<>();
        Json.stringMap(byResource).forEach((resource, text) -> {
            if (PLAUSIBLE.matcher(text).matches()) {
                amounts.put(resource, amount(text));
            }
        });
        return amounts;
    }

    /** Why a ResourceQuota would refuse this as its limit of that resource. Any amount will do for an empty name. */
    public static Optional<String> fault(String resource, String text) {
        if (!PLAUSIBLE.matcher(text.strip()).matches()) {
            return Optional.of(Text.quote(text) + " is not a quantity like 4Gi, 4G or 500m");
        }
        return COUNTED.matcher(resource).matches() && amount(text.strip()).scale() > 0
                ? Optional.of(Text.quote(text) + " is not a whole number of " + resource)
                : Optional.empty();
    }

    public static ObjectNode toJson(Map<String, BigDecimal> amounts) {
        ObjectNode json = Json.object();
        new TreeMap<>(amounts).forEach((resource, amount) -> json.put(resource, format(resource, amount)));
        return json;
    }

    /** Bytes get a binary suffix where one fits, and a fraction is rounded up to thousandths, as Kubernetes does. */
    public static String format(String resource, BigDecimal amount) {
        if (amount.stripTrailingZeros().scale() > 0) {
            return amount.movePointRight(3).setScale(0, RoundingMode.CEILING).toPlainString() + "m";
        }
        BigDecimal rest = amount.setScale(0, RoundingMode.UNNECESSARY);
        int power = 0;
        while (resource.matches(".*(memory|storage|hugepages-.*)")
                && rest.signum() > 0
                && rest.remainder(KIBI).signum() == 0
                && power < BINARY.size() - 1) {
            rest = rest.divide(KIBI);
            power++;
        }
        return rest.toPlainString() + BINARY.get(power);
    }

    private static BigDecimal amount(String plausible) {
        return new Quantity(plausible).getNumericalAmount().stripTrailingZeros();
    }
}
