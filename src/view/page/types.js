// What the server sends (src/view/wire.rs is the other side). Types only: the page never loads this.

/** @typedef {number[]} Vector x, y, z in the stream's frame: X right, Y up, Z forward. */
/** @typedef {"box" | "sphere" | "cylinder" | "cone"} Form */

/**
 * @typedef {object} Piece
 * @property {Form} form
 * @property {Vector} size
 * @property {Vector} position
 * @property {number[]} rotation
 * @property {string} color
 * @property {number} opacity
 */

/**
 * @typedef {object} Thing An object of the stream.
 * @property {string} name
 * @property {string} entity_type
 * @property {string} color
 * @property {string} type_color
 * @property {Piece[]} pieces
 * @property {boolean} is_marker
 * @property {boolean} is_fixed
 * @property {boolean} has_label
 * @property {boolean} has_trail
 */

/**
 * @typedef {object} Mount A device on a robot.
 * @property {string} robot
 * @property {string | null} link The link of the robot that it moves with, if any.
 * @property {string} name
 * @property {string} kind
 * @property {Vector} position
 * @property {number[]} rotation
 * @property {number | null} field_of_view
 * @property {{form: Form, size: Vector} | null} zone
 */

/**
 * @typedef {object} Stream
 * @property {number} number
 * @property {string} title
 * @property {number} rate_hz
 * @property {{frames: number, first_s: number, last_s: number} | null} extent Only a recording has one.
 * @property {Thing[]} objects
 * @property {Mount[]} mounts
 */

/**
 * @typedef {object} Message One that the page already has comes with its number alone.
 * @property {number} number
 * @property {"command" | "reading" | "debug" | "score"} kind
 * @property {string} robot
 * @property {string} name
 * @property {{name: string, type: "i" | "f" | "b" | "s" | "x", text: string}[]} variables
 */

/**
 * @typedef {object} Picture
 * @property {number} number
 * @property {number} time_s
 * @property {number | null} frame
 * @property {number[]} trail_s The time of each point of the trails.
 * @property {Message[]} messages
 * @property {Float32Array} values Ten for each object, then the trails; empty before the first sample.
 */

/**
 * @typedef {object} Notes
 * @property {number} number
 * @property {{rule: string, severity: string, section: string, message: string, count: number}[] | null} findings
 * @property {string[]} warnings
 * @property {Vector[] | null} bounds
 */

/** @typedef {"waiting" | "loading" | "showing" | "lost" | "ended" | "failed"} Phase */
/** @typedef {{rate_hz: number | null, silent_s: number}} Vitals */

/**
 * @typedef {object} Answer
 * @property {Phase} state
 * @property {string} status
 * @property {boolean} can_move
 * @property {Vitals | null} [vitals]
 * @property {Replay} [replay]
 * @property {Stream} [stream]
 * @property {Notes} [notes]
 * @property {Picture} [picture]
 */

/** @typedef {{time_s: number, duration_s: number, speed: number, is_paused: boolean, is_at_end: boolean}} Replay */
/** @typedef {{time?: number, step?: number}} Place */
/** @typedef {{object: string, position: Vector}} Move */

export {};
