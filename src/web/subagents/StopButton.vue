<script setup lang="ts">
import { t } from "../i18n/index.ts";
import { useSession } from "../session/context.ts";
import { send } from "../state/api.ts";

defineProps<{ subagentId: string }>();
const session = useSession();
</script>

<template>
  <button
    type="button"
    class="button"
    :aria-label="t('Stop subagent {id}', { id: subagentId })"
    @click="send(session.id, { type: 'stop_subagent', subagentId })"
  >
    {{ t("Stop") }}
  </button>
</template>
