<script setup lang="ts">
import { computed } from "vue";
import type { Tone } from "../../protocol/panels.ts";
import { ACTIVITIES, describeDuration } from "../../view/describe.ts";
import { t } from "../i18n/index.ts";
import { labelOf, STANDINGS } from "../i18n/labels.ts";
import { useNow } from "../state/clock.ts";
import { route } from "../state/route.ts";
import CairnMark from "../ui/CairnMark.vue";
import { useSession } from "./context.ts";
import UsageMeters from "./UsageMeters.vue";

const session = useSession();
const now = useNow(500);

/** `clock` is kept apart, so that a screen reader doesn't say every second. */
const status = computed((): { text: string; tone: Tone; clock?: string; isBusy?: boolean } => {
  const { phase } = session.view;
  if (session.presence === "elsewhere") return { text: t(STANDINGS.elsewhere.text), tone: "muted" };
  if (session.isUnsure) return { text: t(STANDINGS.unknown.text), tone: "warning" };
  const busy = { tone: "plain", isBusy: true } as const;
  switch (phase.kind) {
    case "accepted":
      return { ...busy, text: t("Accepted") };
    case "working": {
      const silence = phase.activity === "prefill" && phase.since ? now.value - phase.since : 0;
      return { ...busy, text: t(ACTIVITIES[phase.activity]), clock: silence >= 1000 ? describeDuration(silence) : "" };
    }
    case "retrying": {
      const wait = Math.max(0, Math.ceil((phase.until - now.value) / 1000) * 1000);
      const text = t("Retrying ({attempt} of {most})", { attempt: phase.attempt, most: phase.maxAttempts });
      return { text, tone: "warning", clock: wait ? t("in {time}", { time: describeDuration(wait) }) : "" };
    }
    case "compacting":
      return { ...busy, text: t("Compacting") };
    default: {
      const own = phase.kind === "settled" ? labelOf(phase.outcome) : STANDINGS[phase.kind];
      const { text, tone } = session.isUndone ? STANDINGS.undone : own;
      return { text: t(text), tone };
    }
  }
});
</script>

<template>
  <div class="row status" :data-tone="status.tone">
    <span class="sign"><CairnMark v-if="status.isBusy" :size="15" is-building /><span v-else class="pebble" /></span>
    <span v-if="route.subagentId" class="muted">{{ t("Main agent:") }}</span>
    <span id="status" class="phase" role="status">{{ status.text }}</span>
    <span v-if="status.clock" class="clock">{{ status.clock }}</span>
    <span class="grow clip muted">{{ session.view.statuses.map(({ text }) => text).join(" · ") }}</span>
    <UsageMeters />
  </div>
</template>

<style scoped>
.status {
  gap: 6px;
  height: 22px;
  padding: 0 10px;
  font-size: var(--tiny);
  font-variant-numeric: tabular-nums;
  white-space: nowrap;
}
.sign {
  display: grid;
  flex: none;
  place-items: center;
  width: 15px;
}
.phase {
  font-weight: 600;
  color: var(--tone);
}
.clock {
  color: var(--muted);
}
</style>
