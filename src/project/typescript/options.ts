import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type TS from 'typescript';
import { InputError, type Problem } from '../../model/problem';
import { shortPath, type ModuleFormat } from '../files';

export type TypeScript = typeof TS;

/** The project's own compiler if it has the API that we use, since versions differ in their defaults. */
export function compilerPath(folder: string): string {
  const fromProject = createRequire(join(folder, 'index.js'));
  try {
    const { version } = fromProject('typescript/package.json') as { version: string };
    if (/^[56]\./.test(version)) return fromProject.resolve('typescript');
  } catch {
    // The project has none.
  }
  return require.resolve('typescript');
}

export function problemOf(ts: TypeScript, { file, start, messageText }: TS.Diagnostic): Problem {
  const cause = ts.flattenDiagnosticMessageText(messageText, '\n');
  if (!file) return { cause };
  const line = file.getLineAndCharacterOfPosition(start ?? 0).line + 1;
  return { place: { file: shortPath(file.fileName), line }, cause };
}

export interface CompilerSettings {
  readonly options: TS.CompilerOptions;
  readonly files: readonly string[];
}

/** What a tsconfig.json says. Options that this compiler does not know are passed over. */
export function readSettings(
  ts: TypeScript,
  tsconfig: string | undefined,
  host: TS.ParseConfigHost,
): CompilerSettings {
  if (tsconfig === undefined) return { options: { strict: false, esModuleInterop: true }, files: [] };
  const { config, error } = ts.readConfigFile(tsconfig, (path) => host.readFile(path));
  if (error) throw new InputError([problemOf(ts, error)]);
  const { options, fileNames } = ts.parseJsonConfigFileContent(config, host, dirname(tsconfig), {}, tsconfig);
  return { options, files: fileNames };
}

/** The project's options, changed so that each file becomes one module that Node can run in place. */
export function optionsToRun(
  ts: TypeScript,
  given: TS.CompilerOptions,
  format: ModuleFormat,
): TS.CompilerOptions {
  const { ES2021, ES2022 } = ts.ScriptTarget;
  const target = given.target ?? ES2021;
  const impliesInterop = given.module !== undefined && given.module !== ts.ModuleKind.CommonJS;
  return {
    ...given,
    target: target < ES2022 ? ES2021 : ES2022,
    module: format === 'module' ? ts.ModuleKind.ESNext : ts.ModuleKind.CommonJS,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    esModuleInterop: given.esModuleInterop ?? (impliesInterop || undefined),
    experimentalDecorators: true,
    emitDecoratorMetadata: true,
    importHelpers: false,
    rewriteRelativeImportExtensions: false,
    noCheck: true,
    noEmit: false,
    noEmitOnError: false,
    emitDeclarationOnly: false,
    declaration: false,
    declarationMap: false,
    composite: false,
    incremental: false,
    sourceMap: false,
    inlineSourceMap: true,
    sourceRoot: undefined,
    mapRoot: undefined,
    outDir: undefined,
    outFile: undefined,
    rootDir: undefined,
    suppressOutputPathCheck: true,
  };
}
