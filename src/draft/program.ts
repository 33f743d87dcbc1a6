import { dirname, resolve } from 'node:path';
import type TS from 'typescript';
import { entry, memoByValue } from '../model/memo';
import type { Place, Problem } from '../model/problem';
import { findUp, shortPath } from '../project/files';
import type { Importable } from '../project/init/templates';
import { compilerPath, problemOf, readSettings, type TypeScript } from '../project/typescript/options';
import type { Code } from './code/imports';
import { memberCode } from './code/terms';

/** What the type checker knows of the project. */
export class Program {
  readonly ts: TypeScript;
  readonly checker: TS.TypeChecker;
  private readonly program: TS.Program;
  private readonly options: TS.CompilerOptions;
  private readonly host: TS.CompilerHost;

  constructor(files: readonly string[]) {
    const folder = dirname(files[0] ?? '');
    const ts = (this.ts = require(compilerPath(folder)) as TypeScript);
    const settings = readSettings(ts, findUp('tsconfig.json', folder), ts.sys);
    // Without strict null checks, the type of an optional argument does not say so.
    this.options = {
      ...settings.options,
      strictNullChecks: true,
      experimentalDecorators: true,
      noEmit: true,
      rootDir: undefined,
      composite: false,
    };
    this.host = ts.createCompilerHost(this.options);
    const parse = this.host.getSourceFile.bind(this.host);
    const parsed = new Map<string, TS.SourceFile | undefined>();
    this.host.getSourceFile = (file, version) => entry(parsed, file, () => parse(file, version));
    this.program = ts.createProgram(
      [...files, ...settings.files.filter((file) => file.endsWith('.d.ts'))],
      this.options,
      this.host,
    );
    this.checker = this.program.getTypeChecker();
  }

  /** A file's exports by name, each followed to its declaration. */
  readonly exportsOf = memoByValue((file: string): Map<string, TS.Symbol> => {
    const source = this.program.getSourceFile(file);
    const module = source && this.checker.getSymbolAtLocation(source);
    return new Map(
      (module ? this.checker.getExportsOfModule(module) : []).map((symbol) => [
        symbol.name,
        this.resolved(symbol),
      ]),
    );
  });

  resolved(symbol: TS.Symbol): TS.Symbol {
    return symbol.flags & this.ts.SymbolFlags.Alias ? this.checker.getAliasedSymbol(symbol) : symbol;
  }

  placeOf(node: TS.Node | undefined): Place | undefined {
    const source = node?.getSourceFile();
    return (
      node &&
      source && {
        file: shortPath(source.fileName),
        line: source.getLineAndCharacterOfPosition(node.getStart()).line + 1,
      }
    );
  }

  /** The package that declares a symbol, if one does. */
  packageOf(symbol: TS.Symbol | undefined): string | undefined {
    const file = symbol?.declarations?.[0]?.getSourceFile().fileName ?? '';
    return /.*\/node_modules\/((?:@[^/]+\/)?[^/]+)\//.exec(file)?.[1];
  }

  /** How to import a class or an enum of the project's. */
  importableOf(symbol: TS.Symbol | undefined): Importable | undefined {
    const file = symbol?.declarations?.[0]?.getSourceFile().fileName;
    if (file === undefined || this.packageOf(symbol)) return undefined;
    const [name] = [...this.exportsOf(file)].find(([, exported]) => exported === symbol) ?? [];
    return name === undefined ? undefined : { file: resolve(file), name };
  }

  /** The code for a member of an enum that can be imported. */
  memberCode(type: TS.Type): Code | undefined {
    const declaration = type.symbol?.valueDeclaration;
    if (!declaration || !this.ts.isEnumMember(declaration)) return undefined;
    const { name } = declaration.parent;
    const importable = this.importableOf(this.checker.getSymbolAtLocation(name));
    return importable && ((imports) => imports.of(importable, name.text) + memberCode(type.symbol.name));
  }

  /** The member with this value, if a property of a class has an enum for its type. */
  enumMember({ file, name }: Importable, path: readonly string[], value: unknown): Code | undefined {
    const { checker } = this;
    const symbol = this.exportsOf(file).get(name);
    let type = symbol && checker.getDeclaredTypeOfSymbol(symbol);
    for (const key of path) {
      const property = type?.getProperty(key);
      type = property && checker.getNonNullableType(checker.getTypeOfSymbol(property));
      if (type && checker.isArrayType(type)) type = type.getNumberIndexType();
    }
    const member = (type?.isUnion() ? type.types : [type]).find(
      (each) => each?.isLiteral() && each.value === value,
    );
    return member && this.memberCode(member);
  }

  /** The type errors in files that have just been written. */
  errorsIn(files: readonly string[]): Problem[] {
    const program = this.ts.createProgram(
      [...this.program.getRootFileNames(), ...files],
      this.options,
      this.host,
    );
    return files.flatMap((file) =>
      program.getSemanticDiagnostics(program.getSourceFile(file)).map((each) =>
        problemOf(this.ts, {
          ...each,
          messageText: typeof each.messageText === 'string' ? each.messageText : each.messageText.messageText,
        }),
      ),
    );
  }
}
