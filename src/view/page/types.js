// What the server sends (src/view/wire.rs is the other side). Types only: the page never loads this.

/** @typedef {number[]} Vector x, y, z in the stream's frame: X right, Y up, Z forward. */
/** @typedef {"box" | "sphere" | "cylinder" | "cone"} Form */

/**
 * @typedef {object} Piece
 * @property {Form} form
 * @property {number | null} mesh The one of the stream's meshes that it really is; its form is then the box around that.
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
 * @property {number} scene It stays for as long as the framing should.
 * @property {string} title
 * @property {number} rate_hz
 * @property {Thing[]} objects
 * @property {string[]} meshes As src/model/scene.rs encodes them.
 * @property {Mount[]} mounts
 * @property {string} axes The scenario's own.
 * @property {Axes[]} all_axes
 * @property {string[]} warnings Of the appearance.
 */

/**
 * @typedef {object} Axes
 * @property {string} name
 * @property {number[][]} of_stream For the stream's right, up and forward: which axis that is, and its sign.
 * @property {number} handedness -1 for a right-handed frame.
 * @property {string} unit
 * @property {number} per_metre
 */

/** @typedef {{frames: number, first_s: number, last_s: number, end_s: number}} Span Messages may go on to `end_s`. */

/**
 * @typedef {object} Message One that the page already has comes with its number alone.
 * @property {number} number
 * @property {number} time_s
 * @property {"command" | "reading" | "debug" | "score"} kind
 * @property {string} robot
 * @property {string} name
 * @property {{name: string, type: "i" | "f" | "b" | "s" | "x", text: string}[]} variables
 */

/**
 * @typedef {object} Picture
 * @property {number} number
 * @property {number} time_s The sample's.
 * @property {number} until_s The time to show, which no message is after.
 * @property {number | null} frame
 * @property {number[]} trail_s The time of each point of the trails.
 * @property {Message[]} messages
 * @property {Float32Array} values Ten for each object, then the trails; empty before the first sample.
 */

/**
 * @typedef {object} Finding
 * @property {string} rule
 * @property {"error" | "warning" | "hint"} severity
 * @property {string} section
 * @property {string} message
 * @property {string} fix
 * @property {number} count
 * @property {string | null} object
 * @property {number | null} time_s Where it is on a recording's bar.
 */

/** @typedef {{kind: string, time_s: number, text: string, object: string | null}} Mark */
/** @typedef {{name: string, stream_type: string, samples: number, stretches: number[][]}} Lane Another stream. */

/**
 * @typedef {object} Notes
 * @property {number} number
 * @property {Finding[] | null} findings
 * @property {boolean} is_checking
 * @property {Finding[]} earlier_findings
 * @property {string[]} warnings
 * @property {number} restarts
 * @property {Vector[] | null} bounds
 * @property {Mark[]} marks
 * @property {Lane[]} lanes
 */

/** @typedef {{robot: string, kind: string, packet: string, variable: string}} Variable */
/** @typedef {{object: string} | Variable} Subject */
/** @typedef {[number, number | null, number | null, number | null]} Column A time; the lowest, highest and last value. */
/** @typedef {{number: number, subject: Subject, is_whole: boolean, error: string | null, series: Column[][]}} Chart */

/** @typedef {"waiting" | "loading" | "showing" | "lost" | "replaced" | "ended" | "failed"} Phase */
/** @typedef {{rate_hz: number | null, silent_s: number}} Vitals */

/**
 * @typedef {object} Answer
 * @property {string} run Every number belongs to one run.
 * @property {Phase} state
 * @property {string} status
 * @property {boolean} is_over
 * @property {boolean} can_move
 * @property {Span | null} [span]
 * @property {Chart} [chart]
 * @property {Vitals | null} [vitals]
 * @property {Replay} [replay]
 * @property {Stream} [stream]
 * @property {Notes} [notes]
 * @property {Picture} [picture]
 */

/**
 * @typedef {object} Replay
 * @property {number} time_s
 * @property {number} duration_s
 * @property {number} speed
 * @property {boolean} is_paused
 * @property {boolean} is_at_end
 * @property {number | null} frame
 * @property {number | null} frames
 */

/** @typedef {{elapsed_s?: number, stamp_s?: number, rounds_up?: boolean, step?: number}} Place */
/** @typedef {{object: string, position: Vector}} Move */

export {};
