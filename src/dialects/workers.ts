/** How a parallel test worker gets a database of its own. */
export interface WorkerDatabases {}
