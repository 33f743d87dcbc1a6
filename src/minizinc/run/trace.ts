import { debuglog } from 'node:util';

/** Prints on stderr under `NODE_DEBUG=typeorm-scenarios`. */
export const trace = debuglog('typeorm-scenarios');
