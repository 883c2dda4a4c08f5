<script setup lang="ts">
import { computed } from "vue";
import type { Subagent } from "../../protocol/subagents.ts";
import { isAtWork } from "../../view/subagents.ts";
import { known, t } from "../i18n/index.ts";
import { useSession } from "../session/context.ts";
import { useNow } from "../state/clock.ts";
import { sessionLink } from "../state/route.ts";
import Icon from "../ui/Icon.vue";
import { activityOf, figuresOf, standingOf } from "./facts.ts";
import StopButton from "./StopButton.vue";

const { subagent } = defineProps<{ subagent: Subagent }>();
const session = useSession();
const now = useNow(1000);
const standing = computed(() => standingOf(subagent, session.isUnsure));
const isLive = computed(() => isAtWork(subagent) && !session.isUnsure);
const latest = computed(() => {
  const { end } = subagent;
  if (!end) return isLive.value ? activityOf(subagent) : "";
  return end.outcome.reason ? known(end.outcome.reason) : end.report.slice(0, 300).replace(/[`*#]/g, "");
});
const changed = computed(() => [
  ...new Set([subagent.end?.changed ?? [], subagent.end?.changedMeanwhile ?? []].flat()),
]);
</script>

<template>
  <div class="card subagent" :data-tone="standing.tone" :data-subagent="subagent.id">
    <div class="row">
      <span class="pebble" :data-tone="standing.tone" />
      <a class="name" :href="sessionLink(session.id, subagent.id)">{{ t("Subagent {id}", { id: subagent.id }) }}</a>
      <span class="badge">{{ standing.text }}</span>
      <span v-if="subagent.readOnly" class="badge" data-tone="muted">{{ t("Read-only") }}</span>
      <span class="grow clip muted figures">{{ figuresOf(subagent, now) }}</span>
      <StopButton v-if="isLive" class="small stop" :subagent-id="subagent.id" />
      <Icon class="muted" name="chevronRight" :size="14" />
    </div>
    <p class="clip">{{ subagent.brief.slice(0, 300) }}</p>
    <p v-if="latest || isLive" class="clip muted latest">{{ latest }}</p>
    <p v-if="changed.length > 0" class="row muted">
      <Icon name="pencil" :size="12" /><span class="clip">{{ changed.slice(0, 20).join(", ") }}</span>
    </p>
  </div>
</template>

<style scoped>
.subagent {
  position: relative;
  padding: 7px 10px 10px 14px;
  font-size: var(--small);
}
.subagent:hover {
  border-color: var(--line-strong);
}
.subagent + .subagent.card {
  margin-top: 6px;
}
.subagent > div {
  min-height: 28px;
}
.name {
  flex: none;
  font-weight: 600;
}
/* The whole card is the link. */
.name::after {
  position: absolute;
  inset: 0;
  content: "";
}
.stop {
  position: relative;
}
.figures {
  font-size: var(--tiny);
  font-variant-numeric: tabular-nums;
  text-align: right;
}
p {
  min-height: 1lh;
  padding-left: 17px;
}
p.row {
  gap: 5px;
}
</style>
