<script setup lang="ts">
import { t } from "../i18n/index.ts";
import { api } from "../state/api.ts";
import { overview, refreshOverview } from "../state/link.ts";
import Icon from "../ui/Icon.vue";

/** The running model that a session would take. */
defineProps<{ found?: string }>();

async function lookAgain(): Promise<void> {
  await api("reload", {});
  await refreshOverview();
}
</script>

<template>
  <div v-if="overview?.models.length === 0" class="card row wrap no-model">
    <Icon name="plug" :size="20" />
    <div v-if="found" class="grow">
      <strong>{{ t("Found {model} running", { model: found }) }}</strong>
      <p class="muted">{{ t("Pick a project to use it now, or connect it to keep it.") }}</p>
    </div>
    <div v-else class="grow">
      <strong>{{ t("No model is connected yet") }}</strong>
      <p class="muted verbatim">
        {{ overview.problem ?? t("Cairn works with a model on this computer, or with a hosted one.") }}
      </p>
    </div>
    <a v-if="!overview.problem" class="button" :class="{ primary: !found }" href="#/setup">{{
      t("Connect a model")
    }}</a>
    <button v-else type="button" class="button" @click="lookAgain">{{ t("Look again") }}</button>
  </div>
</template>

<style scoped>
.no-model {
  gap: 10px 14px;
  padding: 14px 16px;
  text-align: left;
  box-shadow: var(--lift);
}
.grow {
  flex-basis: 12rem;
}
svg {
  color: var(--blaze);
}
p {
  font-size: var(--small);
}
</style>
