// The page's half of src/app/browser.rs. It relies on the globals of miniquad's gl.js.
"use strict";

(() => {
  // Longer survives slower frames; shorter makes the sound react sooner.
  const QUEUE_SECONDS = 0.1;

  const status = { game: null, saves: 0, audio: { frames: 0, audibleFrames: 0 } };
  window.platformer = status;

  let context = null;
  // Counted in sample frames, so that chunks join without a click.
  let queueEnd = 0;
  const now = () => Math.ceil(context.currentTime * context.sampleRate);

  // Browsers allow sound only after a gesture.
  for (const gesture of ["pointerdown", "pointerup", "keydown"]) {
    window.addEventListener(gesture, () => {
      context ??= new AudioContext();
      context.resume();
    });
  }

  const imports = {
    audio_sample_rate: () => (context?.state === "running" ? context.sampleRate : 0),

    audio_frames_wanted() {
      if (context?.state !== "running") return 0;
      // After a stall, start again a little ahead of what is being played.
      if (queueEnd < now()) queueEnd = now() + 512;
      return Math.max(0, now() + Math.round(QUEUE_SECONDS * context.sampleRate) - queueEnd);
    },

    audio_queue(pointer, length) {
      const samples = new Float32Array(wasm_memory.buffer, pointer >>> 0, length);
      const frames = length / 2;
      const buffer = context.createBuffer(2, frames, context.sampleRate);
      const [left, right] = [buffer.getChannelData(0), buffer.getChannelData(1)];
      for (let frame = 0; frame < frames; frame++) {
        left[frame] = samples[2 * frame];
        right[frame] = samples[2 * frame + 1];
        if (Math.abs(left[frame]) > 0.001) status.audio.audibleFrames++;
      }
      const source = new AudioBufferSourceNode(context, { buffer });
      source.connect(context.destination);
      source.start(queueEnd / context.sampleRate);
      queueEnd += frames;
      status.audio.frames += frames;
    },

    publish_state(x, y, playhead, isPlayback, room, hasNotice) {
      status.game = { x, y, playhead, isPlayback: Boolean(isPlayback), room };
      status.hasNotice = Boolean(hasNotice);
    },
  };

  Object.assign(importObject.env, imports);
})();
