package dev.nsmith.core.rules;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cel.runtime.CelEvaluationException;
import dev.cel.runtime.CelRuntime;
import dev.cel.runtime.CelVariableResolver;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Text;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs one expression, and turns its result into JSON. */
record CelProgram(CelRuntime.Program program, CelCost cost, Expression.Use use) implements Expression.Program {
    @Override
    public Expression.Outcome run(Expression.Variables given) {
        // The cost counts a variable as one step, though working it out can take as long as a tenant's text.
        Map<String, Optional<Object>> known = new HashMap<>();
        CelCost.Account account = cost.new Account();
        List<String> absent = new ArrayList<>(0);
        CelVariableResolver resolver = name -> {
            Optional<Object> value = valueOf(name, given, known);
            if (value.isEmpty()) {
                absent.add(name);
            }
            return value;
        };
        String error = "it gives no value that can stand here";
        try {
            Object result = program.trace(resolver, account);
            account.charge(result);
            JsonNode value = account.isOver() ? null : toJson(result);
            if (value != null && fits(value)) {
                return new Expression.Outcome(value, "");
            }
        } catch (CelEvaluationException | IllegalStateException e) {
            error = Text.printable(Text.shorten(
                    String.valueOf(e.getMessage()).replaceFirst("^evaluation error[^:]*(:\\d+)?: ", ""), 200));
        }
        if (account.isOver()) {
            return Expression.Outcome.failed(Expression.TOO_COSTLY);
        }
        return Expression.Outcome.failed(absent.isEmpty() ? error : absent.get(0) + " has no value here");
    }

    private static Optional<Object> valueOf(
            String name, Expression.Variables given, Map<String, Optional<Object>> known) {
        return name.startsWith("row.")
                ? valueOf("row", given, known)
                        .map(row -> row instanceof Map<?, ?> cells ? cells.get(name.substring("row.".length())) : null)
                : known.computeIfAbsent(name, unused -> Optional.ofNullable(given.get(name)));
    }

    private boolean fits(JsonNode value) {
        return switch (use) {
            case CONDITION, VALIDATION -> value.isBoolean();
            case TEXT -> value.isValueNode();
            case VALUE -> true;
        };
    }

    /** Null if it, or a part of it, is absent or is nothing that a manifest can hold. */
    private static @Nullable JsonNode toJson(@Nullable Object value) {
        if (value instanceof Optional<?> optional) {
            return toJson(optional.orElse(null));
        }
        if (value instanceof String || value instanceof Boolean) {
            return Json.tree(value);
        }
        if (value instanceof Number number) {
            return Double.isFinite(number.doubleValue())
                    ? Json.parse(new BigDecimal(number.toString())
                            .stripTrailingZeros()
                            .toPlainString())
                    : null;
        }
        if (value instanceof Collection<?> list) {
            ArrayNode items = Json.array();
            list.forEach(item -> Optional.ofNullable(toJson(item)).ifPresent(items::add));
            return items.size() == list.size() ? items : null;
        }
        if (value instanceof Map<?, ?> map) {
            ObjectNode fields = Json.object();
            map.forEach((key, item) ->
                    Optional.ofNullable(toJson(item)).ifPresent(json -> fields.set(String.valueOf(key), json)));
            return fields.size() == map.size() ? fields : null;
        }
        return null;
    }
}
