package dev.nsmith.core.rules;

import dev.cel.bundle.Cel;
import dev.cel.bundle.CelFactory;
import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.CelIssue;
import dev.cel.common.CelOptions;
import dev.cel.common.CelSourceLocation;
import dev.cel.common.CelValidationException;
import dev.cel.common.ast.CelConstant;
import dev.cel.common.ast.CelExpr;
import dev.cel.common.navigation.CelNavigableAst;
import dev.cel.common.navigation.CelNavigableExpr;
import dev.cel.common.types.CelKind;
import dev.cel.common.types.CelType;
import dev.cel.common.types.CelTypes;
import dev.cel.common.types.ListType;
import dev.cel.common.types.MapType;
import dev.cel.common.types.SimpleType;
import dev.cel.compiler.CelCompilerBuilder;
import dev.cel.extensions.CelExtensions;
import dev.cel.extensions.CelOptionalLibrary;
import dev.cel.parser.CelStandardMacro;
import dev.cel.runtime.CelEvaluationException;
import dev.nsmith.kube.model.Spelling;
import dev.nsmith.kube.model.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Checks an expression, and makes it ready to run. */
final class CelCompiler {
    static final int MAX_LENGTH = 4096;

    private static final CelType KEYS = MapType.create(SimpleType.STRING, SimpleType.STRING);
    private static final CelType TEXTS = ListType.create(SimpleType.STRING);
    private static final Map<String, CelType> EVERYWHERE = Map.ofEntries(
            Map.entry("name", SimpleType.STRING),
            Map.entry("user", SimpleType.STRING),
            Map.entry("parent", SimpleType.STRING),
            Map.entry("labels", KEYS),
            Map.entry("annotations", KEYS),
            Map.entry("parent.labels", KEYS),
            Map.entry("parent.annotations", KEYS),
            Map.entry("match", KEYS),
            Map.entry("row", MapType.create(SimpleType.STRING, SimpleType.DYN)));
    private static final Map<String, CelType> OF_A_REQUEST = Map.ofEntries(
            Map.entry("old.labels", KEYS),
            Map.entry("old.annotations", KEYS),
            Map.entry("request.user", SimpleType.STRING),
            Map.entry("request.groups", TEXTS),
            Map.entry("request.operation", SimpleType.STRING),
            Map.entry("request.isAdministrator", SimpleType.BOOL));

    /** These give a part of a map, or a fact about it, and never its keys as fields. */
    private static final Set<String> READS_A_MAP = Set.of("_[_]", "_[?_]", "_?._", "@in", "size", "_==_", "_!=_");

    /** The newer runtime copies a map each time that it is indexed, unseen by {@link CelCost}. */
    @SuppressWarnings("deprecation")
    private static final Cel BASE = CelFactory.legacyCelBuilder()
            .setOptions(CelOptions.current()
                    .enablePrattParser(true)
                    .maxExpressionCodePointSize(MAX_LENGTH)
                    .maxParseRecursionDepth(32)
                    .enableHeterogeneousNumericComparisons(true)
                    .build())
            .setStandardMacros(CelStandardMacro.STANDARD_MACROS)
            .addCompilerLibraries(
                    CelOptionalLibrary.INSTANCE,
                    CelExtensions.strings(),
                    CelExtensions.lists(),
                    CelExtensions.sets(CelOptions.DEFAULT),
                    CelExtensions.regex())
            .addRuntimeLibraries(
                    CelOptionalLibrary.INSTANCE,
                    CelExtensions.strings(),
                    CelExtensions.lists(),
                    CelExtensions.sets(CelOptions.DEFAULT),
                    CelExtensions.regex())
            .build();

    private final Field field;
    private final Expression.Use use;
    private final TemplateParser rule;
    private final Map<String, CelType> declared = new TreeMap<>(EVERYWHERE);
    private final Set<String> variables = new TreeSet<>();
    private final Map<Long, Integer> patternSizes = new HashMap<>();

    private CelCompiler(Field field, Expression.Use use, TemplateParser rule) {
        this.field = field;
        this.use = use;
        this.rule = rule;
        if (use == Expression.Use.VALIDATION) {
            declared.putAll(OF_A_REQUEST);
        }
        // A column that is a variable of its own has a type, which the map cannot give it.
        Objects.requireNonNullElse(rule.columns().known(), Map.<String, Boolean>of())
                .forEach((column, lists) -> {
                    if (column.matches("[A-Za-z_]\\w*")) {
                        declared.put("row." + column, lists ? TEXTS : SimpleType.STRING);
                    }
                });
    }

    /** Empty, with an error on the field, if it is faulty. */
    static Optional<Expression> compile(String source, Expression.Use use, Field field, TemplateParser rule) {
        int errors = field.errors().size();
        return new CelCompiler(field, use, rule)
                .compile(source)
                .filter(expression -> field.errors().size() == errors);
    }

    private Optional<Expression> compile(String source) {
        if (source.length() > MAX_LENGTH) {
            field.error("the expression is over the limit of " + MAX_LENGTH + " characters; put its data in a lookup");
            return Optional.empty();
        }
        try {
            CelCompilerBuilder compiler = BASE.toCompilerBuilder();
            declared.forEach(compiler::addVar);
            CelAbstractSyntaxTree ast = compiler.build().compile(source).getAst();
            checkResult(source, ast.getResultType());
            List<CelNavigableExpr> nodes =
                    CelNavigableAst.fromAst(ast).getRoot().allNodes().toList();
            nodes.forEach(this::check);
            CelCost cost =
                    new CelCost(nodes.stream().map(CelNavigableExpr::expr).toList(), patternSizes);
            return Optional.of(new Expression(source, variables, new CelProgram(BASE.createProgram(ast), cost, use)));
        } catch (CelValidationException e) {
            field.error(describe(source, e.getErrors().get(0)));
        } catch (CelEvaluationException e) {
            field.error(Text.quote(source) + ": " + e.getMessage());
        }
        return Optional.empty();
    }

    private void checkResult(String source, CelType type) {
        boolean optional = type.kind() == CelKind.OPAQUE && !type.parameters().isEmpty();
        CelKind kind = optional && isPlaceholder() ? type.parameters().get(0).kind() : type.kind();
        boolean scalar = List.of(CelKind.STRING, CelKind.INT, CelKind.UINT, CelKind.DOUBLE, CelKind.BOOL)
                .contains(kind);
        String wanted = switch (use) {
            case CONDITION, VALIDATION -> kind == CelKind.BOOL ? "" : "true or false; compare it with something";
            case TEXT -> scalar ? "" : "text or a number; use join() or string()";
            case VALUE ->
                scalar || kind == CelKind.LIST || kind == CelKind.MAP
                        ? ""
                        : "text, a number, a list or a map; use string()";
        };
        if (!wanted.isEmpty() && kind != CelKind.DYN) {
            field.error(Text.quote(source) + " gives " + CelTypes.format(type) + ", but must give " + wanted);
        }
    }

    private void check(CelNavigableExpr node) {
        CelExpr expr = node.expr();
        switch (expr.getKind()) {
            case IDENT -> checkVariable(expr.ident().name().replaceFirst("^\\.", ""), node);
            case SELECT -> checkName(expr.select().operand(), expr.select().field());
            case MAP -> {
                if (expr.map().entries().stream()
                        .anyMatch(entry -> entry.key().getKind() != CelExpr.ExprKind.Kind.CONSTANT)) {
                    field.error("a map's keys must be written out, so that a tenant's text is only ever a value");
                }
            }
            case CALL -> checkCall(expr.call());
            default -> {}
        }
    }

    private void checkVariable(String name, CelNavigableExpr node) {
        if (!declared.containsKey(name)) {
            return;
        }
        variables.add(name.startsWith("row.") ? "row" : name);
        if (name.startsWith("row.")) {
            rule.columns().use(name.substring("row.".length()), name, field);
        }
        boolean onlyRead = node.parent()
                .map(CelNavigableExpr::expr)
                .filter(parent -> switch (parent.getKind()) {
                    case SELECT -> true;
                    case CALL -> READS_A_MAP.contains(parent.call().function());
                    case COMPREHENSION -> parent.comprehension().iterRange().id() == node.id();
                    default -> false;
                })
                .isPresent();
        if (use == Expression.Use.VALUE && name.matches("(parent\\.)?(labels|annotations)") && !onlyRead) {
            field.error("cannot use all of " + name
                    + " as a value, since a tenant would choose its fields; pick keys, as in " + name + "['team']");
        }
    }

    private void checkName(CelExpr operand, String name) {
        String variable = operand.getKind() == CelExpr.ExprKind.Kind.IDENT
                ? operand.ident().name()
                : "";
        if (variable.equals("row")) {
            rule.columns().use(name, "row." + name, field);
        } else if (variable.equals("match")) {
            rule.checkGroup(name, "match." + name, field);
        }
    }

    private void checkCall(CelExpr.CelCall call) {
        List<CelExpr> operands = CelCost.operandsOf(call);
        Optional<String> second = operands.size() < 2 ? Optional.empty() : textOf(operands.get(1));
        if (List.of("_[_]", "_[?_]", "_?._").contains(call.function())) {
            second.ifPresent(name -> checkName(operands.get(0), name));
        } else if (call.function().equals("format")) {
            field.error("format() is not offered, since its cost has no bound; use + and string()");
        } else if (CelCost.takesAPattern(call.function())) {
            if (second.isEmpty()) {
                field.error("the pattern of " + call.function()
                        + "() must be written out, so that a tenant's text is never one");
            }
            second.flatMap(text -> PatternParser.compile(
                            text, new Field(field.json(), field.path(), field.errors(), new ArrayList<>()), false))
                    .ifPresent(pattern -> patternSizes.put(operands.get(1).id(), pattern.programSize()));
        }
    }

    private static Optional<String> textOf(CelExpr operand) {
        return operand.getKind() == CelExpr.ExprKind.Kind.CONSTANT
                        && operand.constant().getKind() == CelConstant.Kind.STRING_VALUE
                ? Optional.of(operand.constant().stringValue())
                : Optional.empty();
    }

    private String describe(String source, CelIssue issue) {
        String message =
                issue.getMessage().replace(" (in container '')", "").replaceFirst("(?s) \\(candidates: .*", "");
        CelSourceLocation at = issue.getSourceLocation();
        String line = at.getLine() > 1 ? "line " + at.getLine() + ", " : "";
        String place = at.getLine() < 1 ? "" : " at " + line + "column " + (at.getColumn() + 1);
        return Text.quote(source) + place + ": " + Text.printable(Text.shorten(message, 200)) + "; "
                + advice(source, message);
    }

    private String advice(String source, String message) {
        Matcher undeclared =
                Pattern.compile("undeclared reference to '([^']*)'").matcher(message);
        if (undeclared.find()) {
            String name = undeclared.group(1);
            if (name.matches("old|request")) {
                return use == Expression.Use.VALIDATION
                        ? "use one of " + new TreeSet<>(OF_A_REQUEST.keySet())
                        : "only require.validations can see the request";
            }
            boolean called = source.matches("(?s).*" + Pattern.quote(name) + "\\s*\\(.*");
            return Spelling.advise(name, called ? functions() : List.copyOf(declared.keySet()));
        }
        if (message.contains("does not select a field")) {
            return "to ask for a cell, write 'COLUMN' in row";
        }
        if (message.contains("no matching overload")) {
            return "labels, annotations and cells are text, so convert with int() or string()";
        }
        return "see the manual's page on expressions" + (isPlaceholder() ? ", and write a literal ${ as $${" : "");
    }

    private static List<String> functions() {
        String standard =
                "int double string size has all exists map filter matches contains startsWith endsWith orValue hasValue";
        Stream<String> extensions = CelExtensions.getAllFunctionNames().stream()
                .filter(function -> !function.matches("(math|base64|proto|cel)\\..*|.*@.*|format"));
        return Stream.concat(Stream.of(standard.split(" ")), extensions)
                .distinct()
                .toList();
    }

    private boolean isPlaceholder() {
        return use == Expression.Use.TEXT || use == Expression.Use.VALUE;
    }
}
