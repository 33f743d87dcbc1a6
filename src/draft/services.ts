import type TS from 'typescript';
import type { DataSource } from 'typeorm';
import { InputError, type Problem } from '../model/problem';
import { shortPath } from '../project/files';
import type { Importable } from '../project/init/templates';
import { providedFor, ShapeReader, type Shape } from './arguments';
import { Imports, type Code } from './code/imports';
import { stemOf, variableName } from './names';
import type { Program } from './program';
import { capitalized } from '../model/text';

export interface Service {
  readonly name: string;
  /** An expression that makes one from `dataSource`. There is none if the export itself has the methods. */
  readonly construction?: Code;
  /** The construction awaits a function of the user's. */
  readonly isAsync?: boolean;
}

/** A public method of a class or an object, or an exported function. */
export interface Method {
  readonly name: string;
  readonly title: string;
  readonly service?: Service;
  /** The function, or the method's class. */
  readonly exported: Importable;
  readonly parameters: readonly Shape[];
  /** How many arguments a call must have. */
  readonly required: number;
}

function nameOfModule(file: string): string {
  return variableName(stemOf(file), new Set());
}

/** Finds what can be called in the files to draft. */
export class ServiceReader {
  /** The methods and the validators that are left out, each with its reason. */
  readonly warnings: Problem[] = [];

  constructor(
    private readonly program: Program,
    private readonly dataSource: DataSource,
    /** The file whose `createName` functions build what we cannot. */
    private readonly factories: string | undefined,
  ) {}

  /** Throws `InputError` if a service cannot be built. */
  methodsIn(file: string): Method[] {
    const { ts, checker } = this.program;
    return [...this.program.exportsOf(file)].flatMap(([exportName, symbol]) => {
      const [exported, declaration] = [{ file, name: exportName }, symbol.valueDeclaration];
      if (!declaration) return [];
      const declared = ts.getNameOfDeclaration(declaration)?.getText() ?? exportName;
      const name = declared === 'default' ? nameOfModule(file) : declared;
      if (checker.getTypeOfSymbol(symbol).getCallSignatures().length > 0)
        return this.method(symbol, { name, title: name, exported });
      // An object's methods and a class's static ones are called on the export itself.
      const itself = { name: capitalized(name) };
      const own = this.methodsOf(checker.getTypeOfSymbol(symbol), name, exported, () => itself);
      const isBuildable =
        ts.isClassDeclaration(declaration) &&
        !(ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.Abstract) &&
        !this.dataSource.hasMetadata(name);
      if (!isBuildable) return own;
      const type = checker.getDeclaredTypeOfSymbol(symbol);
      return [
        ...own,
        ...this.methodsOf(type, name, exported, () => ({ ...itself, ...this.construction(type, []) })),
      ];
    });
  }

  private methodsOf(type: TS.Type, owner: string, exported: Importable, serviceOf: () => Service): Method[] {
    const members = type.getProperties().filter((member) => this.isOwnPublicMethod(member));
    const service = members.length > 0 ? serviceOf() : undefined;
    return members.flatMap((member) =>
      this.method(member, { name: member.name, title: `${owner}.${member.name}`, service, exported }),
    );
  }

  private isOwnPublicMethod(member: TS.Symbol): boolean {
    const { ts, checker } = this.program;
    const { valueDeclaration: declaration, name } = member;
    // TypeScript names a member with a symbol for its key `__@name`.
    if (!declaration || /^(#|__)/.test(name) || this.program.packageOf(member)) return false;
    const isHidden =
      ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.NonPublicAccessibilityModifier;
    return !isHidden && checker.getTypeOfSymbol(member).getCallSignatures().length > 0;
  }

  private method(symbol: TS.Symbol, named: Omit<Method, 'parameters' | 'required'>): Method[] {
    const { ts, checker } = this.program;
    const [signature] = checker.getTypeOfSymbol(symbol).getCallSignatures();
    if (!signature) return [];
    const reader = new ShapeReader(this.program, this.dataSource, this.warnings);
    const parameters: Shape[] = [];
    let required = 0;
    for (const parameter of signature.parameters) {
      const declaration = parameter.valueDeclaration as TS.ParameterDeclaration;
      if (declaration.dotDotDotToken) break;
      const declared = checker.getTypeOfSymbol(parameter);
      const type = checker.getBaseConstraintOfType(declared) ?? declared;
      const isOptional = checker.isOptionalParameter(declaration);
      const noun = ts.isIdentifier(declaration.name) ? parameter.name : 'argument';
      const shape = reader.read(
        isOptional ? checker.getNullableType(type, ts.TypeFlags.Undefined) : type,
        noun,
      );
      if (!shape) {
        const cause = `${named.title} is left out: no value can be made for its parameter of type ${checker.typeToString(type)}.`;
        this.warnings.push({
          place: this.program.placeOf(declaration),
          cause,
          fix: 'Draft a function that calls it with one.',
        });
        return [];
      }
      parameters.push(shape);
      if (!isOptional) required = parameters.length;
    }
    return [{ ...named, parameters, required }];
  }

  /** `around` are the services that need this one, the outermost first. */
  private construction(type: TS.Type, around: readonly TS.Type[]): Required<Omit<Service, 'name'>> {
    const { program, factories } = this;
    const { checker } = program;
    const provided = providedFor(type, program, this.dataSource);
    if (provided) return { construction: provided.code, isAsync: false };
    const factory = `create${checker.typeToString(type).replace(/\W.*/, '')}`;
    if (factories !== undefined && program.exportsOf(factories).has(factory))
      return {
        construction: (imports) => `await ${imports.of({ file: factories, name: factory })}(dataSource)`,
        isAsync: true,
      };
    const importable =
      type.isClass() && !around.includes(type) ? program.importableOf(type.symbol) : undefined;
    const declaration = type.symbol?.valueDeclaration;
    if (
      !importable ||
      !declaration ||
      program.ts.getCombinedModifierFlags(declaration) & program.ts.ModifierFlags.Abstract
    )
      throw this.refusal(type, around);
    const parameters = checker.getTypeOfSymbol(type.symbol).getConstructSignatures()[0]?.parameters ?? [];
    const needed = parameters.filter(
      (each) => !checker.isOptionalParameter(each.valueDeclaration as TS.ParameterDeclaration),
    );
    const args = needed.map((each) => this.construction(checker.getTypeOfSymbol(each), [...around, type]));
    return {
      construction: (imports) =>
        `new ${imports.of(importable, checker.typeToString(type).replace(/\W.*/, ''))}(${args.map((arg) => arg.construction(imports)).join(', ')})`,
      isAsync: args.some(({ isAsync }) => isAsync),
    };
  }

  /** Shows the function that would build the service which needs `type`. */
  private refusal(type: TS.Type, around: readonly TS.Type[]): InputError {
    const { checker } = this.program;
    const needy = around.at(-1) ?? type;
    const name = checker.typeToString(needy).replace(/\W.*/, '');
    const parameters = checker.getTypeOfSymbol(needy.symbol).getConstructSignatures()[0]?.parameters ?? [];
    const args = parameters.map((each) => {
      const own = checker.getTypeOfSymbol(each);
      return (
        providedFor(own, this.program, this.dataSource)?.code(new Imports('')) ??
        `/* a ${checker.typeToString(own)}, or a stub */`
      );
    });
    const where =
      this.factories === undefined ? 'a file, and name that with --factories' : shortPath(this.factories);
    const fix = `Put this in ${where}:\n    export function create${name}(dataSource: DataSource) {\n      return new ${name}(${args.join(', ')});\n    }`;
    return new InputError([
      {
        place: this.program.placeOf(needy.symbol.valueDeclaration),
        cause: `${name} needs a ${checker.typeToString(type)}, which cannot be built here.`,
        fix,
      },
    ]);
  }
}
