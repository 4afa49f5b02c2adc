package dev.nsmith.engine.source;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Fetches what the paths of {@code --rules} hold, as often as asked. */
final class RulePaths {
    private static final Pattern RULE_FILE = Pattern.compile("(?i)(?!kustomization\\.ya?ml$)[^.].*\\.(yaml|yml|json)");

    /** What one path held at one moment. A buffer compares by its content. */
    record Contents(Path path, boolean folder, Map<Path, ByteBuffer> files, List<Diagnostic> failures) {}

    private final List<Path> paths;

    /** Standard input and pipes can be read only once. */
    private final Map<Path, ByteBuffer> piped = new HashMap<>();

    RulePaths(List<Path> paths) {
        this.paths = List.copyOf(paths);
    }

    synchronized List<Contents> fetch() {
        Budget budget = Budget.forRules();
        return paths.stream().map(path -> fetch(path, budget)).toList();
    }

    private Contents fetch(Path path, Budget budget) {
        boolean stdin = path.toString().equals("-");
        Contents contents =
                new Contents(path, !stdin && Files.isDirectory(path), new LinkedHashMap<>(), new ArrayList<>());
        Path reading = path;
        try {
            for (Path file : contents.folder ? filesIn(path) : List.of(path)) {
                reading = file;
                boolean rereadable = !stdin && Files.isRegularFile(file);
                contents.files.put(file, rereadable ? budget.read(file) : piped.computeIfAbsent(file, budget::read));
            }
        } catch (BadFileException e) {
            contents.failures.add(e.in(reading));
        }
        return contents;
    }

    /** Hidden folders are left out: a mounted ConfigMap has each file in {@code ..data} too, beside its link. */
    private static SortedSet<Path> filesIn(Path folder) {
        SortedSet<Path> files = new TreeSet<>();
        try {
            Files.walkFileTree(
                    folder, Set.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, new SimpleFileVisitor<>() {
                        @Override
                        public FileVisitResult preVisitDirectory(Path inner, BasicFileAttributes attributes) {
                            return !inner.equals(folder)
                                            && inner.getFileName().toString().startsWith(".")
                                    ? FileVisitResult.SKIP_SUBTREE
                                    : FileVisitResult.CONTINUE;
                        }

                        @Override
                        public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                            if (RULE_FILE.matcher(file.getFileName().toString()).matches()) {
                                files.add(file);
                            }
                            return FileVisitResult.CONTINUE;
                        }
                    });
        } catch (IOException e) {
            throw BadFileException.of(e);
        }
        return files;
    }
}
