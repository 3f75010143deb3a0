appId: app.botyard.desktop
artifactName: ${name}-${version}-${os}-${arch}.${ext}
directories:
  output: out/packages
publish: null

files:
  - out/{main,preload,renderer}/**
  - resources/**
  - tools/**
  - LICENSE
  # scripts/package.js puts them there.
  - from: out/ocr-models
    to: ocr-models
  - '!**/*.{map,d.mts,d.cts}'
  # Variants and features that Botyard never loads.
  - '!node_modules/tesseract.js-core/tesseract-core*'
  - node_modules/tesseract.js-core/tesseract-core-simd-lstm.{js,wasm}
  - '!node_modules/@tesseract.js-data/eng/4.0.0/**'
  - '!node_modules/onnxruntime-node/{lib,script}/**'
  - '!node_modules/onnxruntime-node/bin/*/!(${platform})/**'
  - '!node_modules/onnxruntime-node/bin/*/*/!(${arch})/**'
  - '!node_modules/onnxruntime-node/bin/**/{*_providers_*,libonnxruntime.*.*.*.dylib}'
  - '!node_modules/onnxruntime-web/{dist,docs,lib}/**'
  - node_modules/onnxruntime-web/dist/{ort.node.min.{js,mjs},ort-wasm-simd-threaded.{mjs,wasm}}
  - '!node_modules/wasm-vips/lib/vips-*.wasm'
  - '!node_modules/jq-wasm/dist/inline.*'
  - '!node_modules/@azure/msal-browser/**'
  # Optional speed-ups of ssh2, compiled for the Node that installed them.
  - '!node_modules/{cpu-features,ssh2/lib/protocol/crypto/build}/**'

# Outside app.asar, where a user finds them.
extraResources:
  - THIRD-PARTY.md
  - { from: out/main/LICENSES.md, to: licenses/engine.md }
  - { from: out/renderer/LICENSES.md, to: licenses/window.md }
  - { from: node_modules/wasm-vips/THIRD-PARTY-NOTICES.md, to: licenses/wasm-vips.md }

# These are copied, streamed and given to other programs: see platform/package-path.ts. Native add-ons unpack unasked.
asarUnpack:
  - resources/**
  - tools/**
  # The add-on needs its library beside it.
  - node_modules/onnxruntime-node/bin/**

# The add-ons that remain use Node-API, so they suit Electron as they are.
npmRebuild: false

electronFuses:
  runAsNode: false
  # Off, Electron also erases NODE_EXTRA_CA_CERTS. A packaged app loads no script from NODE_OPTIONS either way.
  enableNodeOptionsEnvironmentVariable: true
  enableNodeCliInspectArguments: false
  onlyLoadAppFromAsar: true
  enableEmbeddedAsarIntegrityValidation: true
  grantFileProtocolExtraPrivileges: false
  # There are no cookies, and this would ask the keyring at every start.
  enableCookieEncryption: false
  # Apple silicon does not run a binary whose signature the fuses have broken.
  resetAdHocDarwinSignature: true

mac:
  target: dmg
  icon: resources/icon.svg
  category: public.app-category.productivity

win:
  target: nsis
  icon: resources/icon.svg

linux:
  target: [AppImage, tar.gz]
  icon: resources/icon.png
  category: Utility
  syncDesktopName: true

appImage:
  # The default turns Chromium's sandbox off.
  executableArgs: []
