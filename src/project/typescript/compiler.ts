import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type TS from 'typescript';
import { entry, memo } from '../../model/memo';
import { InputError } from '../../model/problem';
import type { ModuleFormat } from '../files';
import { stampOf, type Compiled, type Output, type ProgramFacts } from './cache';
import { loadCompiler } from './load';
import { compilerPath, optionsToRun, problemOf, readSettings, type TypeScript } from './options';
import { inlinedNamesIn, mayAffectOtherFiles, standaloneText } from './standalone';

/**
 * Compiles the files of one tsconfig.json as one program, since decorator metadata depends on the
 * types that a file imports. Only the files that are asked for are emitted.
 */
export class Compiler {
  private readonly ts: TypeScript;
  private readonly saveBytecode: () => void;
  private readonly options: TS.CompilerOptions;
  private readonly host: TS.CompilerHost;
  private readonly resolutions: TS.ModuleResolutionCache;
  /** The stamp of every path that was read or looked for. */
  private readonly seen = new Map<string, string>();
  private roots: Set<string> | undefined;
  private program: TS.Program | undefined;

  constructor(
    folder: string,
    private readonly tsconfig: string | undefined,
    format: ModuleFormat,
  ) {
    const path = compilerPath(folder);
    for (const each of [path, __filename]) this.note(each);
    const { ts, saveBytecode } = loadCompiler(path, folder);
    [this.ts, this.saveBytecode] = [ts, saveBytecode];
    // Listing the project's files can wait until a program needs them.
    const host = { ...ts.sys, readFile: (file: string) => this.read(file), readDirectory: () => [] };
    this.options = optionsToRun(ts, readSettings(ts, tsconfig, host).options, format);
    this.host = this.createHost();
    this.resolutions = ts.createModuleResolutionCache(folder, (file) => file, this.options);
  }

  hasOldTextOf(file: string): boolean {
    return this.seen.has(file) && this.seen.get(file) !== stampOf(file);
  }

  compile(file: string): Output {
    const program = this.programWith(file);
    const source = program.getSourceFile(file);
    if (!source) throw new InputError([{ place: { file }, cause: 'The file cannot be read.' }]);
    const mistakes = program.getSyntacticDiagnostics(source);
    if (mistakes.length > 0) throw new InputError(mistakes.map((each) => problemOf(this.ts, each)));
    let code = '';
    program.emit(source, (_name, text) => (code = text));
    this.saveBytecode();
    return this.outputOf(source, code, this.factsOf(program));
  }

  /** Compiles a new or edited file and reads no other. Undefined if that might give other code than `compile` does. */
  compileAlone(file: string, program: ProgramFacts): Output | undefined {
    const source = this.host.getSourceFile(file, this.ts.ScriptTarget.Latest);
    const text = source && standaloneText(this.ts, source, new Set(program.inlinedNames));
    if (!source || text === undefined) return undefined;
    // A file that the program lacked may hold a `const enum`: one that is imported, or one that came with a new file.
    const isNew = (path: string): boolean => !Object.hasOwn(program.stamps, resolve(path));
    const isNewGlobal = (path: string): boolean =>
      isNew(path) && mayAffectOtherFiles(this.ts.sys.readFile(path) ?? '');
    if ([...this.modulesOf(source).values()].some((each) => isNew(each.resolvedFileName))) return undefined;
    if (isNew(file) && this.rootsWith(file).some(isNewGlobal)) return undefined;
    const options = { fileName: file, compilerOptions: this.options, reportDiagnostics: true };
    const { outputText, diagnostics = [] } = this.ts.transpileModule(text, options);
    if (diagnostics.some((each) => each.file)) return undefined;
    this.saveBytecode();
    return this.outputOf(source, outputText, program);
  }

  private outputOf(source: TS.SourceFile, code: string, program: ProgramFacts): Output {
    const file = resolve(source.fileName);
    this.noteTsconfigsAbove(dirname(file));
    const imports = this.importsOf(source);
    const own = [...this.seen].filter(([path]) => path === file || !Object.hasOwn(program.stamps, path));
    return { code, imports, program, stamps: Object.fromEntries(own) };
  }

  private readonly factsOf = memo((program: TS.Program): ProgramFacts => {
    const sources = program.getSourceFiles();
    const inlinedNames = new Set(sources.flatMap((source) => inlinedNamesIn(this.ts, source)));
    const own = sources.filter(
      (source) =>
        !program.isSourceFileFromExternalLibrary(source) && !program.isSourceFileDefaultLibrary(source),
    );
    const typed = new Set(
      own.filter((source) => standaloneText(this.ts, source, inlinedNames) === undefined),
    );
    for (const source of typed) {
      if (program.isSourceFileFromExternalLibrary(source)) continue;
      for (const { resolvedFileName } of this.modulesOf(source).values())
        typed.add(program.getSourceFile(resolvedFileName) ?? source);
    }
    const leaves = own.filter((source) => !typed.has(source)).map(({ fileName }) => resolve(fileName));
    return { stamps: Object.fromEntries(this.seen), leaves, inlinedNames: [...inlinedNames] };
  });

  private note(path: string): void {
    entry(this.seen, resolve(path), () => stampOf(path));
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
    // A program also tells the parser a file's module format, so it does not reuse what was parsed without one.
    host.getSourceFile = (file, version) =>
      typeof version === 'number' ? parse(file, version) : entry(parsed, file, () => parse(file, version));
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
    this.program = this.ts.createProgram(this.rootsWith(file), this.options, this.host);
    return this.program;
  }

  private rootsWith(file: string): string[] {
    this.roots ??= new Set(readSettings(this.ts, this.tsconfig, this.ts.sys).files);
    // Entities and tests come by the folder, so a file's neighbours are likely to be asked for next.
    const neighbours = this.ts.sys.readDirectory(dirname(file), ['.ts'], undefined, undefined, 1);
    for (const root of [file, ...neighbours]) this.roots.add(root);
    return [...this.roots];
  }

  /** What a file's imports resolve to, by specifier. */
  private readonly modulesOf = memo((source: TS.SourceFile) => {
    const modules = new Map<string, TS.ResolvedModuleFull>();
    for (const { fileName: specifier } of this.ts.preProcessFile(source.text, true, true).importedFiles) {
      const { resolvedModule } = this.ts.resolveModuleName(
        specifier,
        source.fileName,
        this.options,
        this.host,
        this.resolutions,
      );
      if (resolvedModule) modules.set(specifier, resolvedModule);
    }
    return modules;
  });

  private importsOf(source: TS.SourceFile): Compiled['imports'] {
    const imports: Record<string, string> = {};
    for (const [specifier, { isExternalLibraryImport, resolvedFileName }] of this.modulesOf(source)) {
      const file = resolvedFileName.replace(/\.d\.([cm]?)ts$/, '.$1js');
      if (!isExternalLibraryImport && existsSync(file)) imports[specifier] = resolve(file);
    }
    return imports;
  }
}
