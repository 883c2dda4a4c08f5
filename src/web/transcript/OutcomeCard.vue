<script setup lang="ts">
import { computed } from "vue";
import type { Outcome } from "../../protocol/outcome.ts";
import { isUnfinished } from "../../view/rows.ts";
import { sendCheck } from "../composer/prompt.ts";
import { t } from "../i18n/index.ts";
import { labelOf, STANDINGS } from "../i18n/labels.ts";
import { useSession } from "../session/context.ts";
import { send } from "../state/api.ts";
import PlainWords from "../text/PlainWords.vue";
import Icon from "../ui/Icon.vue";
import ChangedFiles from "./ChangedFiles.vue";

const { outcome, isLatest } = defineProps<{ outcome: Outcome; isLatest: boolean }>();
const session = useSession();
const label = computed(() => labelOf(outcome));
const isVoid = computed(() => isLatest && session.isUndone && label.value === STANDINGS.verified);
const isUnchecked = computed(() => label.value === STANDINGS.unchecked);
const report = computed(() => (outcome.status === "completed" ? outcome.report : undefined));
const reason = computed(() => outcome.reason ?? (isUnchecked.value ? t("No check vouches for this.") : ""));

async function carryOn(): Promise<void> {
  session.sent++;
  await sendCheck(session);
  await send(session.id, { type: "resume" });
}
</script>

<template>
  <div class="stack outcome" :data-tone="isVoid ? 'plain' : label.tone">
    <div class="verdict" :class="{ slight: isUnchecked && !report }">
      <div class="head">
        <span class="seal"><Icon :name="label.icon" :size="14" /></span>
        <p class="grow verbatim">
          <strong>{{ t(label.text) }}</strong
          ><PlainWords :text="isVoid ? t('The files are no longer as this run left them.') : reason" />
        </p>
        <button
          v-if="isLatest && isUnfinished(outcome) && !session.isUnsure"
          type="button"
          class="button primary"
          @click="carryOn"
        >
          <Icon name="play" :size="13" />{{ t("Continue") }}
        </button>
      </div>
      <p v-if="report" class="report"><PlainWords :text="report" /></p>
    </div>
    <ChangedFiles v-if="isLatest" />
  </div>
</template>

<style scoped>
.outcome {
  gap: 8px;
}
.verdict {
  background: var(--wash);
  border: 1px solid color-mix(in srgb, var(--tone) 22%, transparent);
  border-radius: 12px;
}
.head {
  display: flex;
  gap: 10px;
  align-items: center;
  padding: 10px 12px;
}
p {
  font-size: var(--small);
  color: var(--soft);
}
strong {
  margin-right: 10px;
  font: 600 1rem var(--serif);
  color: var(--tone);
}
@container (max-width: 520px) {
  strong {
    display: block;
  }
}
.seal {
  display: grid;
  flex: none;
  place-items: center;
  width: 26px;
  height: 23px;
  color: var(--paper);
  background: var(--tone);
  border-radius: var(--pebble);
}
.seal svg {
  stroke-width: 2;
}
.verdict > .report {
  padding: 0 12px 12px 48px;
  margin-top: -4px;
  line-height: 1.75;
}
/* Most answers need no check, and shouldn't each end in a box. */
.slight {
  background: none;
  border: 0;

  .head {
    gap: 8px;
    padding: 0;
  }
  .seal {
    width: 20px;
    height: 18px;
    color: var(--muted);
    background: var(--selected);
  }
  strong {
    font: 500 var(--small) var(--sans);
  }
  p {
    color: var(--muted);
  }
}
</style>
