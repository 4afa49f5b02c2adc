package dev.nsmith.plan;

import dev.nsmith.model.DesiredObject;
import dev.nsmith.model.Owner;
import java.util.List;

/**
 * What one rule with {@code holdPods}, or a TreeQuota, waits for.
 *
 * @param skipped its resources that give no object here
 */
public record PodHold(Owner owner, List<DesiredObject.Id> objects, List<String> skipped) {}
