<script setup lang="ts">
import { computed } from "vue";
import { t, tokenCount } from "../i18n/index.ts";
import { toolName } from "../i18n/labels.ts";
import { useSession } from "../session/context.ts";
import { send } from "../state/api.ts";
import MarkdownText from "../text/MarkdownText.vue";
import OutputText from "../text/OutputText.vue";
import Icon from "../ui/Icon.vue";
import NoteStep from "./NoteStep.vue";
import OutcomeCard from "./OutcomeCard.vue";
import { unloggedOutcome } from "../../view/rows.ts";
import ShellStep from "./ShellStep.vue";
import TrailStep from "./TrailStep.vue";

const session = useSession();
const outcome = computed(() =>
  session.presence === "elsewhere" || session.isSubagent ? undefined : unloggedOutcome(session.view),
);
const toneAt = (index: number): "active" | "muted" =>
  !session.isUnsure && index === session.view.draft!.length - 1 ? "active" : "muted";
</script>

<template>
  <template v-for="(block, index) in session.view.draft" :key="index">
    <MarkdownText v-if="block?.kind === 'text'" class="draft" :text="block.text" is-growing />
    <NoteStep v-else-if="block?.kind === 'thinking'" :tone="toneAt(index)" :title="t('Thinking')" :text="block.text" />
    <TrailStep
      v-else-if="block"
      :tone="toneAt(index)"
      :title="toolName(block.tool ?? '')"
      :subject="t('being written, {n} characters so far', { n: tokenCount(block.text.length) })"
    >
      <OutputText class="card" :text="block.text.slice(-4000)" is-live />
    </TrailStep>
  </template>
  <ShellStep
    v-if="session.shell ?? session.view.bashOutput"
    :command="session.shell"
    :output="session.view.bashOutput"
    tone="active"
  />
  <div v-if="session.view.retry && !session.isUnsure" class="callout" data-tone="warning">
    <Icon name="clock" />
    <span class="grow">{{ t("The model's server had a problem. Cairn will try again by itself.") }}</span>
    <button v-if="!session.isSubagent" type="button" class="give-up" @click="send(session.id, { type: 'abort_retry' })">
      {{ t("Give up") }}
    </button>
  </div>
  <p v-if="session.presence === 'elsewhere'" class="callout" data-tone="muted">
    <Icon name="terminal" />{{ t("Another Cairn has this session open. You can read along here, or fork it.") }}
  </p>
  <OutcomeCard v-if="outcome" :outcome is-latest />
</template>

<style scoped>
.give-up {
  font-weight: 600;
  text-decoration: underline;
  text-underline-offset: 2px;
}
</style>
