<script setup lang="ts">
import { reactive, ref } from "vue";
import { messageOf } from "../../protocol/outcome.ts";
import type { Field } from "../../protocol/panels.ts";
import { known } from "../i18n/index.ts";
import type { Question } from "../state/ask.ts";

const { fields = [], run } = defineProps<{
  fields?: Field[];
  accept: string;
  isDestructive?: boolean;
  run: Question["run"];
}>();
const emit = defineEmits<{ done: [] }>();
const texts = reactive<Record<string, string>>({});
const toggles = reactive<Record<string, boolean>>({});
for (const { name, input, value, options } of fields) {
  if (input === "toggle") toggles[name] = value === "true";
  else texts[name] = value ?? options?.[0] ?? "";
}
const problem = ref("");
const isBusy = ref(false);

async function submit(): Promise<void> {
  [isBusy.value, problem.value] = [true, ""];
  await run({ ...texts, ...toggles }).then(
    () => emit("done"),
    (error: unknown) => (problem.value = messageOf(error)),
  );
  isBusy.value = false;
}
</script>

<template>
  <form class="stack" @submit.prevent="submit">
    <template v-for="{ name, label, input, options, placeholder, required } in fields" :key="name">
      <label v-if="input === 'toggle'" class="row">
        <input v-model="toggles[name]" type="checkbox" />{{ known(label) }}
      </label>
      <label v-else class="labelled">
        {{ known(label) }}
        <select v-if="input === 'choice'" v-model="texts[name]" class="field">
          <option v-for="option in options" :key="option" :value="option">{{ known(option) }}</option>
        </select>
        <textarea v-else-if="input === 'lines'" v-model="texts[name]" class="field" rows="4" :placeholder :required />
        <input
          v-else
          v-model="texts[name]"
          class="field"
          :type="input === 'secret' ? 'password' : 'text'"
          autocomplete="off"
          :placeholder="placeholder && known(placeholder)"
          :required
        />
      </label>
    </template>
    <p v-if="problem" class="callout verbatim" data-tone="bad" role="alert">{{ known(problem) }}</p>
    <div class="row buttons">
      <slot />
      <button class="button" :class="isDestructive ? 'danger' : 'primary'" :disabled="isBusy">{{ accept }}</button>
    </div>
  </form>
</template>

<style scoped>
.buttons {
  justify-content: end;
  margin-top: 4px;
}
</style>
