import Module from 'node:module';
import { pathToFileURL } from 'node:url';
import { formatOf, isTypeScript, readText } from '../files';
import { compile } from './compile';
import * as importHooks from './import-hooks';

/** The parts of Node's CommonJS loader that every TypeScript hook relies on, though they have no types. */
interface Loader {
  _extensions: Record<string, (module: { _compile(code: string, file: string): void }, file: string) => void>;
  _resolveFilename: (
    request: string,
    parent: { filename?: string } | undefined,
    ...rest: unknown[]
  ) => string;
}

const hooked = { require: false, import: false };
let everythingIsCommonJs = false;
let rewrite: ((code: string, file: string) => string) | undefined;

function hasTsNode(): boolean {
  return Symbol.for('ts-node.register.instance') in process;
}

/** Whether a file is loaded as an ES module. */
export function needsImport(file: string): boolean {
  const isRequired = isTypeScript(file) && (everythingIsCommonJs || rewrite !== undefined);
  return !isRequired && formatOf(file) === 'module';
}

/** From now on, TypeScript is compiled to CommonJS and passed through `change`, which the import hooks' thread could not call. */
export function rewriteModules(change: NonNullable<typeof rewrite>): void {
  rewrite = change;
  hookRequire();
}

/** Lets `require` load TypeScript, in this whole process. */
export function hookRequire(): void {
  if (hooked.require) return;
  hooked.require = true;
  process.setSourceMapsEnabled(true);
  const loader = Module as unknown as Loader;
  const hadTsNode = hasTsNode();
  const importsByFile = new Map<string | undefined, ReadonlyMap<string, string>>();

  for (const extension of ['.ts', '.tsx', '.cts', '.mts']) {
    loader._extensions[extension] = (module, file) => {
      // Registered after us, ts-node wraps this hook and checks what it is handed as TypeScript.
      if (!hadTsNode && hasTsNode() && Object.hasOwn(module, '_compile'))
        return module._compile(readText(file), file);
      if (needsImport(file)) {
        const message = `${file} is an ES module, so it must be loaded with import`;
        throw Object.assign(new Error(message), { code: 'ERR_REQUIRE_ESM' });
      }
      const { code, imports } = compile(file, 'commonjs');
      importsByFile.set(file, new Map(Object.entries(imports)));
      module._compile(rewrite?.(code, file) ?? code, file);
    };
  }

  const resolveFilename = loader._resolveFilename.bind(Module);
  loader._resolveFilename = (request, parent, ...rest) =>
    resolveFilename(importsByFile.get(parent?.filename)?.get(request) ?? request, parent, ...rest);
}

/**
 * Node 26 warns about `register`. Earlier versions have `registerHooks` too, but in some of their releases,
 * such as 22.17, it fails on each CommonJS file that a hook hands on without its source.
 */
function syncHookRegistrar(): ((hooks: typeof importHooks) => unknown) | undefined {
  return parseInt(process.versions.node) >= 26 ? Reflect.get(Module, 'registerHooks') : undefined;
}

/** Lets `import` load TypeScript too. It may start a thread, so CommonJS projects go without. */
export function hookImport(): void {
  hookRequire();
  if (hooked.import) return;
  hooked.import = true;
  const registerHooks = syncHookRegistrar();
  if (registerHooks) registerHooks(importHooks);
  else Module.register(pathToFileURL(require.resolve('./import-hooks')));
}

/** Loads a TypeScript file without waiting, even in a project of ES modules. */
export function requireTypeScript(file: string): unknown {
  hookRequire();
  everythingIsCommonJs = true;
  try {
    return require(file);
  } finally {
    everythingIsCommonJs = false;
  }
}
