import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type TS from 'typescript';
import { entry } from '../../model/memo';
import { InputError } from '../../model/problem';
import type { ModuleFormat } from '../files';
import { stampOf, type Compiled, type Stamps } from './cache';
import { compilerPath, optionsToRun, problemOf, readSettings, type TypeScript } from './options';

/**
 * Compiles the files of one tsconfig.json as one program, since decorator metadata depends on the
 * types that a file imports. Only the files that are asked for are emitted.
 */
export class Compiler {
  private readonly ts: TypeScript;
  private readonly options: TS.CompilerOptions;
  private readonly host: TS.CompilerHost;
  private readonly resolutions: TS.ModuleResolutionCache;
  private readonly roots: Set<string>;
  private readonly seen = new Map<string, string>();
  private program: TS.Program | undefined;
  private stamped: { readonly size: number; readonly stamps: Stamps } | undefined;

  constructor(folder: string, tsconfig: string | undefined, format: ModuleFormat) {
    const path = compilerPath(folder);
    const ts = (this.ts = require(path) as TypeScript);
    for (const each of [path, __filename]) this.note(each);
    const settings = readSettings(ts, tsconfig, { ...ts.sys, readFile: (file) => this.read(file) });
    this.options = optionsToRun(ts, settings.options, format);
    this.roots = new Set(settings.files);
    this.host = this.createHost();
    this.resolutions = ts.createModuleResolutionCache(folder, (file) => file, this.options);
  }

  /** What the outputs so far depend on. */
  get stamps(): Stamps {
    const { size } = this.seen;
    if (this.stamped?.size !== size) this.stamped = { size, stamps: Object.fromEntries(this.seen) };
    return this.stamped.stamps;
  }

  compile(file: string): Compiled {
    this.noteTsconfigsAbove(dirname(file));
    const program = this.programWith(file);
    const source = program.getSourceFile(file);
    if (!source) throw new InputError([{ place: { file }, cause: 'The file cannot be read.' }]);
    const mistakes = program.getSyntacticDiagnostics(source);
    if (mistakes.length > 0) throw new InputError(mistakes.map((each) => problemOf(this.ts, each)));
    let code = '';
    program.emit(source, (_name, text) => (code = text));
    return { code, imports: this.importsOf(source) };
  }

  private note(path: string): void {
    entry(this.seen, path, () => stampOf(path));
  }

  /** A tsconfig.json that is added later changes how the file compiles. */
  private noteTsconfigsAbove(folder: string): void {
    this.note(join(folder, 'tsconfig.json'));
    if (dirname(folder) !== folder) this.noteTsconfigsAbove(dirname(folder));
  }

  private read(file: string): string | undefined {
    this.note(file);
    return this.ts.sys.readFile(file);
  }

  private createHost(): TS.CompilerHost {
    const host = this.ts.createCompilerHost(this.options);
    const parse = host.getSourceFile.bind(host);
    const parsed = new Map<string, TS.SourceFile | undefined>();
    host.jsDocParsingMode = this.ts.JSDocParsingMode?.ParseNone;
    host.getSourceFile = (file, version) => entry(parsed, file, () => parse(file, version));
    host.readFile = (file) => this.read(file);
    host.fileExists = (file) => {
      if (!file.includes('/node_modules/')) this.note(file);
      return this.ts.sys.fileExists(file);
    };
    return host;
  }

  private programWith(file: string): TS.Program {
    const known = this.program?.getSourceFile(file);
    if (this.program && known && !this.program.isSourceFileFromExternalLibrary(known)) return this.program;
    // Entities and tests come by the folder, so a file's neighbours are likely to be asked for next.
    const neighbours = this.ts.sys.readDirectory(dirname(file), ['.ts'], undefined, undefined, 1);
    for (const root of [file, ...neighbours]) this.roots.add(root);
    this.program = this.ts.createProgram([...this.roots], this.options, this.host);
    return this.program;
  }

  private importsOf(source: TS.SourceFile): Compiled['imports'] {
    const imports: Record<string, string> = {};
    for (const { fileName: specifier } of this.ts.preProcessFile(source.text, true, true).importedFiles) {
      const { resolvedModule } = this.ts.resolveModuleName(
        specifier,
        source.fileName,
        this.options,
        this.host,
        this.resolutions,
      );
      if (!resolvedModule || resolvedModule.isExternalLibraryImport) continue;
      const file = resolvedModule.resolvedFileName.replace(/\.d\.([cm]?)ts$/, '.$1js');
      if (existsSync(file)) imports[specifier] = resolve(file);
    }
    return imports;
  }
}
