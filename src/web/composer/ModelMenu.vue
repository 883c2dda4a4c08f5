<script setup lang="ts">
import { computed, shallowRef } from "vue";
import { type Model, modelName, thinkingLevelsOf } from "../../protocol/models.ts";
import { known, t, tokenCount } from "../i18n/index.ts";
import { useSession } from "../session/context.ts";
import { send } from "../state/api.ts";
import { overview } from "../state/link.ts";
import Icon from "../ui/Icon.vue";
import type { MenuItem } from "../ui/menu.ts";
import MenuButton from "../ui/MenuButton.vue";

const session = useSession();
const model = computed(() => session.view.model);
const level = computed(() => session.view.thinkingLevel);

/** Only the session's own process knows the models of its extensions. It is asked when the menu opens. */
const ofSession = shallowRef<Model[]>([]);
const models = computed(() => {
  const all = [...(overview.value?.models ?? []), ...ofSession.value, ...(model.value ? [model.value] : [])];
  return [...new Map(all.map((one) => [modelName(one), one])).values()];
});

async function askSession(): Promise<void> {
  // A session that can't start, or is held elsewhere, says so when a model is chosen.
  ofSession.value = (await send(session.id, { type: "get_available_models" }).catch(() => undefined))?.models ?? [];
}

const modelItem = (offered: Model, index: number): MenuItem => ({
  label: offered.name,
  detail: t("{provider} · {tokens} window", { provider: offered.provider, tokens: tokenCount(offered.contextWindow) }),
  startsGroup: index === 0 ? t("Model") : undefined,
  isChosen: model.value !== undefined && modelName(offered) === modelName(model.value),
  run: () => send(session.id, { type: "set_model", provider: offered.provider, modelId: offered.id }),
});

const items = computed((): MenuItem[] => [
  ...models.value.map(modelItem),
  ...(model.value?.reasoning ? thinkingLevelsOf(model.value) : []).map((offered, index) => ({
    label: known(offered),
    startsGroup: index === 0 ? t("Thinking level") : undefined,
    isChosen: offered === level.value,
    run: () => send(session.id, { type: "set_thinking_level", level: offered }),
  })),
]);
</script>

<template>
  <MenuButton
    v-if="items.length > 0"
    class="model"
    :label="t('Model')"
    :items
    shows-choice
    :width="280"
    @click="askSession"
  >
    <span class="clip">{{ model?.name ?? t("Model") }}</span><Icon name="chevronDown" :size="14" />
  </MenuButton>
</template>

<style>
.button.model {
  flex: 0 1 auto;
  gap: 2px;
  min-width: 32px;
}
@container (max-width: 520px) {
  .button.model:has(~ .buttons > :nth-child(2)) {
    display: none;
  }
}
</style>
