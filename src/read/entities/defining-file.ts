import { Session, type Runtime } from 'node:inspector';
import { isAbsolute } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The inspector reaches a value only through an expression. */
const HANDLE = 'typeorm-scenarios.located';

const urls = new Map<string, string>();

/** A session in the same thread answers before `post` returns. */
function scriptOf(target: Function, session: Session): string | undefined {
  let properties: readonly Runtime.InternalPropertyDescriptor[] = [];
  Reflect.set(globalThis, Symbol.for(HANDLE), target);
  session.post(
    'Runtime.evaluate',
    { expression: `globalThis[Symbol.for('${HANDLE}')]` },
    (failure, value) => {
      const objectId = failure ? undefined : value.result.objectId;
      if (objectId === undefined) return;
      session.post('Runtime.getProperties', { objectId, ownProperties: true }, (error, found) => {
        if (!error) properties = found.internalProperties ?? [];
      });
    },
  );
  Reflect.deleteProperty(globalThis, Symbol.for(HANDLE));
  const location = properties.find(({ name }) => name === '[[FunctionLocation]]');
  return (location?.value?.value as { scriptId: string } | undefined)?.scriptId;
}

/** The file that a class was written in, as the engine knows it. The first call lists every loaded script. */
export function definingFile(target: Function): string | undefined {
  const session = new Session();
  session.connect();
  try {
    const script = scriptOf(target, session);
    if (script === undefined) return undefined;
    if (!urls.has(script)) {
      session.on('Debugger.scriptParsed', ({ params }) => urls.set(params.scriptId, params.url));
      session.post('Debugger.enable');
    }
    const url = urls.get(script) ?? '';
    return url.startsWith('file:') ? fileURLToPath(url) : isAbsolute(url) ? url : undefined;
  } finally {
    session.disconnect();
  }
}
