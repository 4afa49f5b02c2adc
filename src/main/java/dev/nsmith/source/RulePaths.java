package dev.nsmith.source;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Fetches what the paths of {@code --rules} hold, as often as asked. */
final class RulePaths {
    private static final Pattern RULE_FILE = Pattern.compile("(?i)[^.].*\\.(yaml|yml|json)");

    /** @param bytes a buffer, since it compares by content */
    record File(Path path, ByteBuffer bytes) {}

    /** What one path held at one moment. */
    record Contents(Path path, boolean folder, List<File> files, List<Diagnostic> failures) {}

    private final List<Path> paths;
    /** Standard input and pipes can be read only once. */
    private final Map<Path, File> piped = new HashMap<>();

    RulePaths(List<Path> paths) {
        this.paths = List.copyOf(paths);
    }

    synchronized List<Contents> fetch() {
        List<Contents> all = new ArrayList<>();
        long spent = 0;
        for (Path path : paths) {
            boolean folder = !Input.isStandardInput(path) && Files.isDirectory(path);
            List<File> files = new ArrayList<>();
            List<Diagnostic> failures = new ArrayList<>();
            Path reading = path;
            try {
                for (Path file : folder ? filesIn(path) : List.of(path)) {
                    reading = file;
                    File read = read(file, spent);
                    spent += read.bytes().remaining();
                    files.add(read);
                }
            } catch (IOException e) {
                failures.add(BadFileException.of(e).in(Input.name(reading)));
            } catch (BadFileException e) {
                failures.add(e.in(Input.name(reading)));
            }
            all.add(new Contents(path, folder, files, failures));
        }
        return all;
    }

    private File read(Path path, long spent) throws IOException {
        File known = piped.get(path);
        if (known != null) {
            return known;
        }
        boolean once = Input.isStandardInput(path) || !Files.isRegularFile(path);
        try (InputStream in = Input.open(path, Limits.RULES, spent)) {
            File file = new File(path, ByteBuffer.wrap(in.readAllBytes()));
            if (once) {
                piped.put(path, file);
            }
            return file;
        }
    }

    /** Hidden folders are left out: a mounted ConfigMap has each file in {@code ..data} too, beside its link. */
    private static List<Path> filesIn(Path folder) throws IOException {
        List<Path> files = new ArrayList<>();
        Files.walkFileTree(folder, Set.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(Path inner, BasicFileAttributes attributes) {
                return !inner.equals(folder) && inner.getFileName().toString().startsWith(".")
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
        files.sort(null);
        return files;
    }
}
