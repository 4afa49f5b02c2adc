package dev.nsmith.feature.treequotas;

import static org.assertj.core.api.Assertions.assertThat;

import dev.nsmith.core.plan.World;
import dev.nsmith.harness.Trees;
import dev.nsmith.kube.model.Quantities;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class TreeQuotaTest {
    private static final String CPU = "requests.cpu";

    @Test
    void aRefusalCountsWhatIsInFlight() {
        TreeBudget budget = new TreeBudget(
                quota("{requests.cpu: 2, requests.memory: 1Gi}"),
                List.of(new Holding(
                        "a", false, null, amounts("{requests.cpu: 1500m}"), amounts("{requests.cpu: 400m}"))));

        assertThat(budget.refusal(amounts("{requests.cpu: 100m, pods: 1}"))).isEmpty();
        assertThat(budget.refusal(amounts("{requests.cpu: 101m}")))
                .contains(
                        "exceeded TreeQuota a/q, requested: requests.cpu=101m, used: requests.cpu=1900m, limited: requests.cpu=2");
        assertThat(budget.refusal(amounts("{requests.memory: 1025Mi}")).orElseThrow())
                .endsWith("used: requests.memory=0, limited: requests.memory=1Gi");
    }

    @Test
    void aStoredLimitThatIsNoWholeCountIsRoundedDownAndNamed() {
        assertThat(quota("{pods: 1500m, limits.cpu: 1.5, cpus: 1}"))
                .returns(amounts("{pods: 1, limits.cpu: 1.5}"), TreeQuota::hard)
                .returns(Set.of("pods", "cpus"), quota -> quota.faults().keySet());
    }

    @Test
    void whatIsInFlightEndsWhenItIsCountedOrOld() {
        InFlight admitted = new InFlight();
        admitted.add(amounts("{pods: 1, requests.cpu: 2}"), World.NOW);
        admitted.add(amounts("{pods: 1}"), World.NOW.plusSeconds(2));

        admitted.counted("pods", BigDecimal.ONE);
        admitted.counted(CPU, BigDecimal.valueOf(-5));

        assertThat(admitted.total(World.NOW)).isEqualTo(amounts("{pods: 1, requests.cpu: 2}"));
        assertThat(admitted.total(World.NOW.plusSeconds(4))).isEmpty();
    }

    /** The first three namespaces are under a second, inner budget too. */
    @Property(seed = "25", tries = 100)
    void aRequestGetsRoomWheneverThereIsSomeAndTheSharesNeverAddUpToMore(@ForAll long seed) {
        Random random = new Random(seed);
        int[] used = new int[8];
        BigDecimal[] shares = Collections.nCopies(8, BigDecimal.ZERO).toArray(BigDecimal[]::new);
        TreeQuota inner = quota("{requests.cpu: " + random.nextInt(30) + "}");
        TreeQuota outer = quota("{requests.cpu: " + random.nextInt(60) + "}");
        for (int step = 0; step < 60; step++) {
            int taker = random.nextInt(8);
            int size = 1 + random.nextInt(6);
            used[random.nextInt(8)] /= 1 + random.nextInt(2);
            List<Holding> all = IntStream.range(0, 8)
                    .mapToObj(index -> {
                        Map<String, BigDecimal> use = Map.of(CPU, BigDecimal.valueOf(used[index]));
                        return new Holding(
                                "" + index,
                                false,
                                new Counter("" + index, 1, Set.of(CPU), use, Map.of(CPU, shares[index])),
                                use,
                                Map.of());
                    })
                    .toList();
            List<TreeBudget> budgets = List.of(new TreeBudget(inner, all.subList(0, 3)), new TreeBudget(outer, all));
            List<TreeBudget> over = budgets.subList(taker < 3 ? 0 : 1, 2);
            Map<String, BigDecimal> charge = Map.of(CPU, BigDecimal.valueOf(size));
            Transfer transfer = new Transfer(over);

            transfer.forRequest(all.get(taker), charge);

            transfer.lowered.forEach((name, counter) -> shares[Integer.parseInt(name)] = counter.share(CPU));
            shares[taker] = transfer.raised.getOrDefault(CPU, shares[taker]);
            used[taker] +=
                    over.stream().allMatch(budget -> budget.refusal(charge).isEmpty()) ? size : 0;
            IntStream.range(0, 8)
                    .forEach(
                            index -> assertThat(shares[index]).isGreaterThanOrEqualTo(BigDecimal.valueOf(used[index])));
            budgets.forEach(budget -> assertThat(
                            Stream.of(shares).limit(budget.members().size()).reduce(BigDecimal.ZERO, BigDecimal::add))
                    .isLessThanOrEqualTo(budget.limit(CPU)));
        }
    }

    @Test
    void anAbsurdExponentIsNoQuantity() {
        assertThat(Quantities.toJson(amounts("{a: '1e999999999', b: '1e3', c: lots}"))
                        .toString())
                .isEqualTo("{\"b\":\"1000\"}");
    }

    private static TreeQuota quota(String hard) {
        return TreeQuota.from(Trees.parse("{metadata: {namespace: a, name: q}, spec: {hard: " + hard + "}}"));
    }

    private static Map<String, BigDecimal> amounts(String yaml) {
        return Quantities.parse(Trees.parse(yaml));
    }
}
