<script setup lang="ts">
import { computed } from "vue";
import type { Item, ItemOf } from "../../protocol/view.ts";
import { describeNote, gistOf } from "../../view/describe.ts";
import { known, t, tokenCount } from "../i18n/index.ts";
import { useSession } from "../session/context.ts";
import BriefRow from "../subagents/BriefRow.vue";
import SubagentCard from "../subagents/SubagentCard.vue";
import CallStep from "./CallStep.vue";
import NoteStep from "./NoteStep.vue";
import NoticeLine from "./NoticeLine.vue";
import OutcomeCard from "./OutcomeCard.vue";
import ReplyRow from "./ReplyRow.vue";
import ShellStep from "./ShellStep.vue";
import UserRow from "./UserRow.vue";

const { item } = defineProps<{ item: Item; isLatest: boolean }>();
const session = useSession();
/** A subagent's card stands at the call that last set it to work. */
const subagent = computed(() =>
  item.kind === "call" && item.tool === "agent"
    ? session.view.subagents.find(({ toolCallId }) => toolCallId === item.callId)
    : undefined,
);

function noteOf(note: ItemOf<"note">): InstanceType<typeof NoteStep>["$props"] {
  const { title, text } = describeNote(note);
  const shown = { icon: title === "Note to the model" ? "info" : "flag", title: t(title), text } as const;
  if (note.source === "cairn:gate") return { ...shown, tone: "warning", subject: known(gistOf(text)) };
  return { ...shown, subject: note.source.startsWith("cairn:") ? "" : undefined };
}
</script>

<template>
  <template v-if="item.kind === 'user'">
    <UserRow v-if="!item.origin || item.origin === 'user'" :item />
    <BriefRow v-else-if="item.origin === 'parent'" :text="item.text" />
    <NoteStep v-else-if="item.origin === 'subagent'" icon="fork" :title="t('Report of a subagent')" :text="item.text" />
    <NoteStep v-else icon="info" :title="t('Note to the model')" :text="item.text" />
  </template>
  <ReplyRow v-else-if="item.kind === 'reply'" :reply="item" />
  <SubagentCard v-else-if="subagent" :subagent />
  <CallStep v-else-if="item.kind === 'call'" :call="item" />
  <template v-else-if="item.kind === 'outcome'">
    <OutcomeCard v-if="!session.isSubagent" :outcome="item.outcome" :is-latest />
  </template>
  <NoteStep v-else-if="item.kind === 'note'" v-bind="noteOf(item)" />
  <NoteStep
    v-else-if="item.kind === 'compaction'"
    icon="compress"
    :title="t('Compacted from {tokens} tokens', { tokens: tokenCount(item.tokensBefore) })"
    :text="item.summary"
  />
  <NoteStep v-else-if="item.kind === 'branch'" icon="fork" :title="t('From another branch')" :text="item.summary" />
  <ShellStep
    v-else-if="item.kind === 'bash'"
    :command="item.run.command"
    :output="item.run.output"
    :tone="item.run.exitCode === 0 ? 'muted' : 'bad'"
  />
  <NoticeLine v-else :notice="item" />
</template>
