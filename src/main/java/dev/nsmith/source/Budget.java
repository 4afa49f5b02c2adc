package dev.nsmith.source;

/** Counts what files expand to, since a few lines of aliases can stand for gigabytes. */
final class Budget {
    private final Limits limits;
    private long values;
    private long characters;

    Budget(Limits limits) {
        this.limits = limits;
    }

    void spend(int moreValues, int moreCharacters, int line) {
        values += moreValues;
        characters += moreCharacters;
        if (isSpent()) {
            String limit = values > limits.values() ? limits.values() + " values" : limits.mebibytes() + " MiB";
            throw new BadFileException(line, "the input is over the limit of " + limit + ", with aliases written out");
        }
    }

    boolean isSpent() {
        return values > limits.values() || characters > limits.bytes();
    }
}
