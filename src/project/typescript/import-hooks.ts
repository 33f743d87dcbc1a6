import type { LoadFnOutput, LoadHookContext, ResolveHookContext } from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { formatOf, isTypeScript } from '../files';
import { compile } from './compile';

// Neither hook waits for anything, so they serve both `module.register` and `module.registerHooks`.

const importsByUrl = new Map<string | undefined, ReadonlyMap<string, string>>();

/** `registerHooks` also passes on each `require`, which has a hook of its own. */
function isRequire({ conditions }: LoadHookContext | ResolveHookContext): boolean {
  return new Set(conditions).has('require');
}

export function resolve<Result>(
  specifier: string,
  context: ResolveHookContext,
  next: (specifier: string, context: ResolveHookContext) => Result,
): Result {
  const file = isRequire(context) ? undefined : importsByUrl.get(context.parentURL)?.get(specifier);
  return next(file === undefined ? specifier : pathToFileURL(file).href, context);
}

export function load<Result>(
  url: string,
  context: LoadHookContext,
  next: (url: string, context: LoadHookContext) => Result,
): Result | LoadFnOutput {
  const file = url.startsWith('file:') ? fileURLToPath(url) : '';
  if (!isTypeScript(file) || isRequire(context)) return next(url, context);
  const format = formatOf(file);
  // With no source, Node hands a CommonJS file to `require`, which has a hook of its own.
  if (format === 'commonjs') return { format, shortCircuit: true };
  const { code, imports } = compile(file, format);
  importsByUrl.set(url, new Map(Object.entries(imports)));
  return { format, source: code, shortCircuit: true };
}
