// All that set-up says, in both languages.
import { gigabytes, type Words } from "../../protocol/setup.ts";

const both = (en: string, zh: string): Words => ({ en, zh });
export const tokens = (count: number): string => count.toLocaleString("en");

export const WORDS = {
  connect: both("Connect a model", "连接模型"),
  looking: both("Looking for model servers on this computer", "正在查找本机的模型服务"),
  noneRunning: both(
    "No running llama.cpp, Ollama, LM Studio, vLLM or SGLang has a model to offer.",
    "没有发现带模型的 llama.cpp、Ollama、LM Studio、vLLM 或 SGLang 服务。",
  ),
  stillLoading: (host: string) => both(`${host} is still loading its model.`, `${host} 仍在加载模型。`),
  running: both("Running on this computer", "本机正在运行"),
  configured: both("Already set up", "已配置"),
  noServer: both("Without a server or a key", "无需服务和密钥"),
  hosted: both("Hosted services", "在线服务"),
  more: both("More", "更多"),
  aNumber: both("A number", "序号"),
  goBack: both("b to go back", "b 返回"),
  lookAgain: both("Look again", "重新查找"),
  needsKey: both("needs a key", "需要密钥"),
  keyFound: (variable: string) => both(`key found in ${variable}`, `已在 ${variable} 中找到密钥`),
  offer: (where: string, window: number | undefined, lacksTools: boolean) =>
    both(
      [where, window && `window of ${tokens(window)}`, lacksTools && "no tools"].filter(Boolean).join(" · "),
      [where, window && `上下文 ${tokens(window)}`, lacksTools && "不支持工具"].filter(Boolean).join(" · "),
    ),
  addressOrFile: both("A server's address or a GGUF file", "服务地址或 GGUF 文件路径"),
  notAnAddress: both(
    "That is none of the choices, nor an address such as http://127.0.0.1:8080/v1, nor a .gguf file.",
    "这不是列出的选项，也不是 http://127.0.0.1:8080/v1 这样的地址或 .gguf 文件。",
  ),

  importPi: both("Import from pi", "从 pi 导入"),
  importDetail: (folder: string) => both(`copies models and keys from ${folder}`, `从 ${folder} 复制模型和密钥`),
  imported: (names: string) => both(`Imported from pi: ${names}.`, `已从 pi 导入：${names}。`),
  notImported: (names: string) =>
    both(
      `Not imported: ${names}. Cairn needs an API key, and a preset or an address with its models. It can't use a subscription login.`,
      `未导入：${names}。Cairn 需要 API 密钥，以及预设或带模型的地址；无法使用订阅登录。`,
    ),
  nothingToImport: both("pi has no model or API key that Cairn lacks.", "pi 中没有可导入的新模型或 API 密钥。"),

  keyFor: (label: string) => both(`Your key for ${label}`, `${label} 的密钥`),
  keyPlace: (address: string, file: string) =>
    both(`It is sent only to ${address}, and kept in ${file}.`, `密钥只会发送到 ${address}，并保存在 ${file}。`),
  pasteKey: both("API key", "API 密钥"),
  useVariable: (variable: string) => both(`Use the key in ${variable}`, `使用 ${variable} 中的密钥`),
  useSavedKey: both("Use the saved key", "使用已保存的密钥"),
  notAKey: both(
    "That holds a space or a character that no key has. Copy the key again.",
    "其中含有空格或密钥中不会出现的字符，请重新复制。",
  ),

  asking: (host: string) => both(`Asking ${host} for its models`, `正在获取 ${host} 的模型列表`),
  chooseModel: (label: string) => both(`Choose a model from ${label}`, `选择 ${label} 的模型`),
  modelId: both("Search, or type a model's id", "搜索或输入模型 ID"),
  noList: both("It lists no models. Type a model's id.", "该服务没有列出模型，请输入模型 ID。"),
  severalMatch: (text: string) => both(`Several models match "${text}".`, `有多个模型匹配“${text}”。`),
  askWindow: (id: string) => both(`How many tokens fit in the window of ${id}?`, `${id} 的上下文窗口有多少 token？`),
  windowUntold: both(
    "The server doesn't say. Too few is safer than too many.",
    "服务没有提供这个值。宁可填小，不要填大。",
  ),
  windowField: both("Tokens, such as 32768 or 32k", "token 数，例如 32768 或 32k"),
  notAWindow: both(
    "Give a number of at least 2048, such as 32768 or 32k.",
    "请输入不小于 2048 的数，例如 32768 或 32k。",
  ),

  serverDown: (host: string) =>
    both(
      `Nothing is listening at ${host}. Start the server, or check the port.`,
      `${host} 没有服务在监听。请启动服务或检查端口。`,
    ),
  serverSilent: (host: string) =>
    both(
      `${host} did not answer in time. Check the address, the network and any proxy.`,
      `${host} 没有及时响应。请检查地址、网络和代理。`,
    ),
  unknownHost: (host: string) =>
    both(
      `There is no host named ${host}. Check its spelling, and the network.`,
      `找不到主机 ${host}。请检查拼写和网络。`,
    ),
  wrongKey: (host: string) =>
    both(
      `${host} rejected the key. Check that it is whole, and for this service and region.`,
      `${host} 拒绝了该密钥。请检查密钥是否完整，以及是否属于该服务和地区。`,
    ),
  wrongAddress: (url: string) =>
    both(
      `Something answers, but ${url} is no list of models. Check the port and the path, which usually ends in /v1.`,
      `有服务响应，但 ${url} 不是模型列表。请检查端口和路径，路径通常以 /v1 结尾。`,
    ),

  download: (name: string, bytes: number) =>
    both(`Download ${name} (${gigabytes(bytes)}) and run it here`, `下载 ${name}（${gigabytes(bytes)}）并在本机运行`),
  downloadDetail: (host: string, memory: number) =>
    both(`Apache-2.0, from ${host}; for ${memory} GB of memory`, `Apache-2.0，来自 ${host}；适合 ${memory} GB 内存`),
  otherSize: both("Download another size", "下载其他大小的模型"),
  askDownload: both("Start the download?", "开始下载吗？"),
  weightsSize: (name: string, bytes: number, host: string) =>
    both(`${name}: ${gigabytes(bytes)}, from ${host}`, `${name}：${gigabytes(bytes)}，来自 ${host}`),
  engineSize: both(
    "The engine, node-llama-cpp: about 160 MB, through npm",
    "引擎 node-llama-cpp：约 160 MB，通过 npm 安装",
  ),
  keptIn: (folder: string) => both(`It is kept in ${folder}`, `保存在 ${folder}`),
  decline: both("No, go back", "不，返回"),
  consent: both("Yes, download", "是，下载"),
  installing: both("Installing the engine, node-llama-cpp", "正在安装引擎 node-llama-cpp"),
  downloading: (name: string) => both(`Downloading ${name}`, `正在下载 ${name}`),
  verifying: both("Verifying the download", "正在校验下载的文件"),
  loading: (name: string) => both(`Loading ${name}`, `正在加载 ${name}`),
  downloadFailed: (cause: Words) => {
    const [en, zh] = typeof cause === "string" ? [cause, cause] : [cause.en, cause.zh];
    return both(
      `${en} Trying again resumes the download. For a mirror, set HF_ENDPOINT, such as https://hf-mirror.com.`,
      `${zh} 重试会继续下载。如需使用镜像，请设置 HF_ENDPOINT，例如 https://hf-mirror.com。`,
    );
  },
  downloadBusy: (holder: string) => both(`It is being downloaded by ${holder}.`, `另一个进程（${holder}）正在下载它。`),
  noFile: (path: string) => both(`There is no file at ${path}.`, `找不到文件 ${path}。`),
  notGguf: (path: string) => both(`${path} is not a GGUF model.`, `${path} 不是 GGUF 模型。`),

  testing: (id: string) => both(`Asking ${id} to call a tool`, `正在让 ${id} 试调用工具`),
  unproven: (id: string) => both(`${id} did not call the test's tool`, `${id} 没有调用测试工具`),
  toolsDropped: both(
    "The server's chat template drops the tools, so the model never sees them. Start llama-server with --jinja and a --chat-template-file that has tools, or use a model that was trained to call them.",
    "服务的聊天模板丢弃了工具，模型根本看不到它们。请用 --jinja 和支持工具的 --chat-template-file 启动 llama-server，或换用训练过工具调用的模型。",
  ),
  toolsIgnored: both(
    "It answered without calling the tool, so it is unlikely to finish tasks. Use a larger model, or one that was trained to call tools.",
    "它没有调用工具就直接回答了，很可能无法完成任务。请换用更大的模型，或训练过工具调用的模型。",
  ),
  tryAgain: both("Try again", "重试"),
  useAnyway: both("Use it anyway", "仍然使用"),

  ready: (name: string) => both(`Cairn now uses ${name}`, `Cairn 现在使用 ${name}`),
  toolsWork: both("It called a tool when asked to.", "工具调用测试通过。"),
  toolsMended: both("It writes its calls as text, which Cairn reads.", "它把工具调用写在文本里，Cairn 能够识别。"),
  toolsUnproven: both("It did not call a tool when asked to.", "工具调用测试未通过。"),
  window: (count: number) => both(`Its window is ${tokens(count)} tokens.`, `上下文窗口为 ${tokens(count)} token。`),
  windowAssumed: (count: number) =>
    both(
      `The service doesn't give its window. Cairn assumes ${tokens(count)} tokens, and learns if it is less.`,
      `服务没有提供上下文窗口。Cairn 先按 ${tokens(count)} token 计，若实际更小会自动调整。`,
    ),
  windowSmall: (count: number) =>
    both(
      `Its window of ${tokens(count)} tokens is tight. Load it with 16,384 or more if memory allows.`,
      `上下文窗口只有 ${tokens(count)} token，偏小。内存允许的话请以 16,384 或更大的窗口加载。`,
    ),
  start: both("Finish", "完成"),
  whatNext: both('Now run cairn web, or cairn -p "your task".', '现在可以运行 cairn web，或 cairn -p "你的任务"。'),
  unseen: both("not shown", "输入不显示"),
  chooseReviewer: both("Choose the reviewer", "选择审核模型"),
  reviewerIs: (name: string) => both(`now ${name}`, `当前为 ${name}`),
  noReviewer: both("none yet, so steps that leave the sandbox wait for you", "尚未设置，超出沙箱的操作会等你批准"),
  reviewerRole: both(
    "The reviewer judges steps that leave the sandbox. It sees your words and the step, and nothing that the model has read.",
    "审核模型负责判断超出沙箱的操作。它只看到你的话和该操作，看不到模型读过的内容。",
  ),
  noSandbox: both(
    "There is no sandbox here, so commands need approval, and work can stall while you are away.",
    "这里没有沙箱，命令需要批准，你离开时工作可能会停下。",
  ),
  installSandbox: (command: string) => both(`To get one: ${command}`, `安装沙箱：${command}`),
  allowChecks: (project: string) =>
    both(`Allow the build and test commands of ${project}`, `允许 ${project} 的构建和测试命令`),
  allowDetail: (commands: string) =>
    both(
      `${commands}. They run the project's code, which the model can change, with all your rights.`,
      `${commands}。它们会以你的全部权限运行项目代码，而模型可以修改这些代码。`,
    ),
  allowed: (commands: string) => both(`Allowed in this project: ${commands}.`, `已在本项目中允许：${commands}。`),
};
