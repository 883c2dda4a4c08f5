<script setup lang="ts">
import { computed, nextTick, onMounted, ref, useTemplateRef, watch } from "vue";
import type { Lane } from "../../protocol/entries.ts";
import type { Attachment } from "../../protocol/page.ts";
import { shellCommandIn } from "../../view/typed.ts";
import { t } from "../i18n/index.ts";
import { useSession } from "../session/context.ts";
import { isTouch } from "../state/layout.ts";
import { stored } from "../state/stored.ts";
import { complain } from "../state/toasts.ts";
import IconButton from "../ui/IconButton.vue";
import { attachmentOf } from "./attach.ts";
import AttachmentChip from "./AttachmentChip.vue";
import CheckField from "./CheckField.vue";
import { useCompletion } from "./completion.ts";
import { useDrop } from "./drop.ts";
import { useHistory } from "./history.ts";
import { isSendKey } from "./keys.ts";
import ModelMenu from "./ModelMenu.vue";
import PermissionMenu from "./PermissionMenu.vue";
import { sendOrReturn, sendPrompt } from "./prompt.ts";
import SendButtons from "./SendButtons.vue";
import SuggestionList from "./SuggestionList.vue";

const session = useSession();
const text = stored(`draft:${session.id}`, "");
const attachments = stored<Attachment[]>(`attachments:${session.id}`, []);
const [field, picker] = [useTemplateRef("field"), useTemplateRef("picker")];
const { suggestions, index, track, choose, takes } = useCompletion(session.id, field);
const recalls = useHistory(session, text);
const isSending = ref(false);
const uploads = ref(0);
const canSend = computed(
  () => (text.value.trim() !== "" || attachments.value.length > 0) && !isSending.value && uploads.value === 0,
);
const editorText = computed(() => session.view.editorText);

async function attach(files: Iterable<File>): Promise<void> {
  uploads.value++;
  for (const file of Array.from(files)) await attachmentOf(file).then((made) => attachments.value.push(made), complain);
  uploads.value--;
}
const isDragging = useDrop(attach);

function onPaste(event: ClipboardEvent): unknown {
  const { files, types } = event.clipboardData!;
  // A word processor puts a picture of the copied text beside the text.
  if (files.length === 0 || (types.includes("text/plain") && types.includes("text/html"))) return undefined;
  event.preventDefault();
  return attach(files);
}

function onPick(): Promise<void> {
  const attached = attach(picker.value!.files!);
  picker.value!.value = "";
  return attached;
}

/** The draft stays until the prompt is accepted, and so does whatever is typed meanwhile. */
async function submit(lane?: Lane): Promise<void> {
  if (!canSend.value) return;
  const prompt = { text: text.value, attachments: [...attachments.value] };
  field.value!.focus();
  // A command is answered only when it has ended, which may take a question or minutes.
  if (/^[/!]/.test(prompt.text)) {
    [text.value, attachments.value] = ["", []];
    return sendOrReturn(session, prompt, lane);
  }
  isSending.value = true;
  await sendPrompt(session, prompt, lane).finally(() => (isSending.value = false));
  if (text.value.startsWith(prompt.text)) text.value = text.value.slice(prompt.text.length);
  attachments.value = attachments.value.filter((attachment) => !prompt.attachments.includes(attachment));
}

function onKey(event: KeyboardEvent): unknown {
  if (takes(event) || recalls(event)) return event.preventDefault();
  if (!isSendKey(event)) return undefined;
  event.preventDefault();
  return submit(event.altKey ? "followUp" : "steer");
}

function fit(): void {
  const box = field.value!;
  box.style.height = "0";
  box.style.height = `${box.scrollHeight}px`;
  track();
}

watch(text, fit, { flush: "post" });
// So that the prompt need not wait for the process to start.
watch(canSend, (isReady) => isReady && !session.isUnsure && session.wake());
watch(editorText, (given, before) => given && given.seq !== before?.seq && (text.value = given.text));
watch(
  () => session.returned,
  (returned) => {
    text.value = [returned?.text, text.value].filter(Boolean).join("\n\n");
    attachments.value.push(...(returned?.attachments ?? []));
    void nextTick(() => field.value?.focus());
  },
);
onMounted(() => {
  fit();
  if (!isTouch.value && session.view.dialogs.length === 0) field.value!.focus();
});
</script>

<template>
  <div class="card composer" :class="{ dragging: isDragging }">
    <SuggestionList v-if="suggestions.length > 0" :suggestions :index @choose="choose" />
    <div v-if="attachments.length + uploads > 0" class="row wrap attachments">
      <AttachmentChip v-for="(attachment, place) in attachments" :key="place" :attachment>
        <IconButton
          class="small"
          icon="close"
          :label="t('Remove {name}', { name: attachment.name })"
          @click="attachments.splice(place, 1)"
        />
      </AttachmentChip>
      <span v-if="uploads > 0" class="muted" role="status">{{ t("Attaching…") }}</span>
    </div>
    <textarea
      id="prompt"
      ref="field"
      v-model="text"
      rows="1"
      :aria-label="t('Message')"
      aria-autocomplete="list"
      :aria-controls="suggestions.length > 0 ? 'suggestions' : undefined"
      :aria-activedescendant="suggestions.length > 0 ? `suggestion-${index}` : undefined"
      :placeholder="
        isDragging
          ? t('Drop to attach')
          : session.isRunning
            ? t('Steer the work, or queue what comes next')
            : t('Ask for a change. @ names a file, / a command')
      "
      @keydown="onKey"
      @keyup="track"
      @click="track"
      @blur="track"
      @paste="onPaste"
    />
    <p v-if="shellCommandIn(text)" class="muted shell">{{ t("Runs as you, outside the sandbox.") }}</p>
    <CheckField>
      <template #before>
        <IconButton icon="clip" :label="t('Attach files')" @click="picker?.click()" />
        <input ref="picker" type="file" multiple hidden @change="onPick" />
      </template>
      <PermissionMenu />
      <span class="grow" />
      <ModelMenu />
      <SendButtons :can-send @send="submit" />
    </CheckField>
  </div>
</template>

<style scoped>
.composer {
  position: relative;
  border-color: var(--line-strong);
  border-radius: 16px;
  box-shadow: var(--lift);
  transition: border-color 0.15s;
}
.composer:has(textarea:focus) {
  border-color: var(--stone);
}
.composer.dragging {
  outline: 2px dashed var(--active);
}
.attachments {
  padding: 10px 12px 0;
}
textarea {
  display: block;
  width: 100%;
  min-height: 46px;
  max-height: 32dvh;
  padding: 13px 15px 6px;
  font-size: var(--reading);
  resize: none;
  outline: 0;
}
.shell {
  padding: 0 15px 4px;
  font-size: var(--small);
}
</style>
