import type { ScenarioOptions } from '../../../decorators/scenario';
import type { Plain } from '../../model/domain';
import { entry } from '../../model/memo';
import { readInputClass, type InputClass, type InputProperty } from '../entities';
import { attempt } from '../entities/findings';
import type { InputOptions } from '../entities/input-class';
import type { InputNames } from './symbols';
import { variableOf, type Variable } from './translate/narrow';

/** The length of a list whose validators allow it: the least that tells a list from a value. */
const LIST_LENGTH = 2;

function namesOf({ name, list }: InputProperty): string | string[] {
  if (!list) return name;
  const length = Math.min(Math.max(list.min, LIST_LENGTH), list.max);
  return Array.from({ length }, (_, at) => `${name}[${at}]`);
}

/** A scenario's inputs: the properties of its class that have a decorator, and those that its methods read. */
export class ScenarioInputs implements InputNames {
  readonly declared: readonly string[];
  private readonly inputClass: InputClass | undefined;
  private readonly properties: Map<string, InputProperty>;

  constructor(
    private readonly target: ScenarioOptions['input'],
    private readonly options: InputOptions,
  ) {
    this.inputClass = target && readInputClass(target, options);
    this.properties = new Map(this.inputClass?.properties.map((property) => [property.name, property]));
    this.declared = [...this.properties.keys()];
  }

  of(name: string): string | string[] | undefined {
    const { inputClass } = this;
    return inputClass && namesOf(entry(this.properties, name, () => inputClass.property(name)));
  }

  /** The same inputs, as the first release read them. */
  asFirstRead(): ScenarioInputs {
    const inputs = new ScenarioInputs(this.target, { ...this.options, asFirstRead: true });
    for (const name of this.properties.keys()) inputs.of(name);
    return inputs;
  }

  /** Before they have met any column. Throws `InputError` if a property's decorators contradict each other. */
  variables(): Map<string, Variable> {
    const all = [...this.properties.values()].flatMap((property) =>
      [namesOf(property)].flat().map((name) => [name, variableOf(property, name)] as const),
    );
    return new Map(all);
  }

  /** An instance of the class with solved values. An optional property that is NULL is left out. */
  instance(variables: ReadonlyMap<string, Variable>, plainOf: (variable: Variable) => Plain): object {
    const { target = Object } = this;
    // `length` does not count the parameters of an inherited constructor.
    const constructed =
      target.length === 0 ? attempt(() => Reflect.construct(target, []) as object) : undefined;
    const input = constructed ?? (Object.create(target.prototype) as object);
    const valueOf = (name: string): unknown => {
      const variable = variables.get(name);
      return variable?.toProperty(plainOf(variable));
    };
    for (const property of this.properties.values()) {
      const names = namesOf(property);
      const value = typeof names === 'string' ? valueOf(names) : names.map(valueOf);
      if (value === undefined) Reflect.deleteProperty(input, property.name);
      else Reflect.set(input, property.name, value);
    }
    return input;
  }
}
