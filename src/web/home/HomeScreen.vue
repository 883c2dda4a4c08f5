<script setup lang="ts">
import { computed, ref } from "vue";
import { t } from "../i18n/index.ts";
import { overview } from "../state/link.ts";
import { folderName, projects, shortPath, startSession } from "../state/sessions.ts";
import HeroBlock from "../ui/HeroBlock.vue";
import Icon from "../ui/Icon.vue";
import FolderPicker from "./FolderPicker.vue";
import NoModel from "./NoModel.vue";

const isPicking = ref(false);
const recent = computed(() => [...new Set([overview.value?.cwd ?? [], projects.value].flat())].slice(0, 5));
</script>

<template>
  <HeroBlock :title="t('Where shall we work?')">
    <p class="muted lead">
      {{ t("Pick a project. Cairn works in it, and tells you truthfully whether the work is done.") }}
    </p>
    <NoModel v-if="!overview?.hasExtensions" :found="overview?.found?.join(', ')" />
    <ul class="card">
      <li v-for="cwd in recent" :key="cwd">
        <button type="button" class="choice" @click="startSession(cwd)">
          <Icon name="folder" />
          <span class="clip name">{{ folderName(cwd) }}</span>
          <span class="grow clip muted path">{{ shortPath(cwd) }}</span>
          <Icon name="chevronRight" />
        </button>
      </li>
      <li>
        <button type="button" class="choice" @click="isPicking = true">
          <Icon name="plus" /><span class="name">{{ t("Choose a folder…") }}</span>
        </button>
      </li>
    </ul>
    <FolderPicker v-if="isPicking" @close="isPicking = false" />
  </HeroBlock>
</template>

<style scoped>
.lead {
  margin-bottom: 14px;
}
ul {
  padding: 5px;
  text-align: left;
  box-shadow: var(--lift);
}
.choice {
  min-height: 42px;
}
.name {
  font-weight: 500;
}
.path {
  font-size: var(--small);
}
</style>
