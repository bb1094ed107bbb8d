include(dependencies.cmake)

# So that the core can be part of a shared library. Hidden symbols keep such code as fast as a program's.
if(NOT WIN32)
    set(CMAKE_POSITION_INDEPENDENT_CODE ON)
    set(CMAKE_CXX_VISIBILITY_PRESET hidden)
endif()

# Apart, so that the probe can have it without the core's dependencies.
add_library(loadlens-bench-case STATIC bench/case.cpp)
target_include_directories(loadlens-bench-case PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)

add_library(loadlens-core STATIC
    # In the order of the flow.
    model/bytes.cpp
    model/environment.cpp
    model/error.cpp
    model/names.cpp
    model/paths.cpp
    model/platform.cpp
    model/problems.cpp
    model/request.cpp
    model/snippets.cpp
    model/text.cpp
    knowledge/gpu_tables.cpp
    knowledge/java_packages.cpp
    knowledge/suppliers.cpp
    knowledge/tables.cpp
    knowledge/windows_tables.cpp
    system/child.cpp
    system/child_folder.cpp
    system/child_${os}.cpp
    system/computer.cpp
    system/digest.cpp
    system/disk.cpp
    system/disk_faults_${os}.cpp
    system/disk_${os}.cpp
    system/disk_watch.cpp
    system/drafts.cpp
    system/file_time.cpp
    system/machine_${os}.cpp
    system/own_names.cpp
    system/parallel.cpp
    system/process_block.cpp
    system/processes.cpp
    system/processes_${os}.cpp
    system/saving.cpp
    system/silent_drives.cpp
    binary/api_set_schema.cpp
    binary/assembly.cpp
    binary/binary.cpp
    binary/bytecode.cpp
    binary/class_file.cpp
    binary/cuda_file.cpp
    binary/elf_file.cpp
    binary/elf_header.cpp
    binary/elf_symbols.cpp
    binary/elf_tables.cpp
    binary/identify.cpp
    binary/jni_names.cpp
    binary/ld_cache.cpp
    binary/macho_file.cpp
    binary/macho_symbols.cpp
    binary/manifest.cpp
    binary/pe_file.cpp
    binary/pe_tables.cpp
    binary/qt_marks.cpp
    binary/symbol_names.cpp
    package/archive.cpp
    package/archive_walk.cpp
    package/files.cpp
    package/files_in_archives.cpp
    package/inputs.cpp
    package/jimage.cpp
    package/native_signs.cpp
    package/selection.cpp
    package/stream_archive.cpp
    package/typed_inputs.cpp
    package/zip_archive.cpp
    gpu/cuda_libraries.cpp
    gpu/machine.cpp
    gpu/pasted_machine.cpp
    machine/linux_system.cpp
    machine/loader_settings.cpp
    machine/machine.cpp
    machine/mounts.cpp
    machine/windows_system.cpp
    runtime/commands.cpp
    runtime/host_program.cpp
    runtime/hosts.cpp
    runtime/launch.cpp
    runtime/loaded_files.cpp
    runtime/plan.cpp
    runtime/qt.cpp
    runtime/run_time_needs.cpp
    runtime/runtime.cpp
    runtime/shims.cpp
    runtime/android/android.cpp
    runtime/android/app.cpp
    runtime/android/coverage.cpp
    runtime/android/packages.cpp
    runtime/dotnet/application.cpp
    runtime/dotnet/assets.cpp
    runtime/dotnet/dotnet.cpp
    runtime/dotnet/imports.cpp
    runtime/dotnet/names.cpp
    runtime/dotnet/shipped.cpp
    runtime/java/absent_natives.cpp
    runtime/java/absent_of_known.cpp
    runtime/java/absent_of_others.cpp
    runtime/java/class_path.cpp
    runtime/java/coordinates.cpp
    runtime/java/entry_points.cpp
    runtime/java/jar_reader.cpp
    runtime/java/java_class.cpp
    runtime/java/javacpp_presets.cpp
    runtime/java/jpackage_layout.cpp
    runtime/java/jvm.cpp
    runtime/java/load_calls.cpp
    runtime/java/neighbours.cpp
    runtime/java/oracle_launcher.cpp
    runtime/java/program_classes.cpp
    runtime/java/program_loads.cpp
    runtime/java/reach.cpp
    runtime/java/releases.cpp
    runtime/java/stakes.cpp
    runtime/java/unpacking.cpp
    runtime/node/add_on.cpp
    runtime/node/node.cpp
    runtime/node/packages.cpp
    runtime/node/planning.cpp
    runtime/node/repairs.cpp
    runtime/python/conditions.cpp
    runtime/python/cpython.cpp
    runtime/python/import_walk.cpp
    runtime/python/names.cpp
    runtime/python/own_files.cpp
    runtime/python/packages.cpp
    runtime/python/parts.cpp
    runtime/python/pure_packages.cpp
    runtime/python/search_rules.cpp
    runtime/python/site.cpp
    runtime/python/source.cpp
    runtime/python/tokens.cpp
    loader/bionic_loader.cpp
    loader/dyld_loader.cpp
    loader/dyld_refusals.cpp
    loader/elf_loader.cpp
    loader/glibc_loader.cpp
    loader/glibc_refusals.cpp
    loader/graph.cpp
    loader/musl_loader.cpp
    loader/simulation.cpp
    loader/loader.cpp
    loader/loader_run_time.cpp
    loader/loader_search.cpp
    loader/windows_binding.cpp
    loader/windows_loader.cpp
    loader/windows_side_by_side.cpp
    checks/android.cpp
    checks/bindings.cpp
    checks/blame.cpp
    checks/checks.cpp
    checks/contest.cpp
    checks/copies.cpp
    checks/cuda_release.cpp
    checks/cudnn_parts.cpp
    checks/damage.cpp
    checks/direction.cpp
    checks/glibc_rules.cpp
    checks/gpu_checks.cpp
    checks/gpu_driver.cpp
    checks/guesses.cpp
    checks/java_loading.cpp
    checks/jna.cpp
    checks/jni.cpp
    checks/kernel_images.cpp
    checks/linux_limits.cpp
    checks/missing_libraries.cpp
    checks/options.cpp
    checks/other_systems.cpp
    checks/platform_coverage.cpp
    checks/proposals.cpp
    checks/real_process.cpp
    checks/refused_files.cpp
    checks/required_wheels.cpp
    checks/system_driver.cpp
    checks/unjudged_files.cpp
    checks/unreachable.cpp
    checks/unrecorded.cpp
    checks/vc_runtime.cpp
    checks/windows_obstacles.cpp
    checks/windows_parts.cpp
    fixes/changes.cpp
    fixes/cure_search.cpp
    fixes/wording.cpp
    report/build_report.cpp
    report/json_report.cpp
    report/platform_table.cpp
    report/rows.cpp
    report/run_text.cpp
    report/terminal.cpp
    report/text_report.cpp
    report/tree_report.cpp
    inspect.cpp
    subject.cpp

    # These build on it, as prove/ does.
    explain/cause_table.cpp
    explain/circumstances.cpp
    explain/clues.cpp
    explain/confirmation.cpp
    explain/error_texts.cpp
    explain/excerpt.cpp
    explain/explain.cpp
    explain/gpu_facts.cpp
    explain/likely_causes.cpp
    explain/local_files.cpp
    explain/programs.cpp
    explain/quotation.cpp
    explain/real_failures.cpp
    explain/record_findings.cpp
    explain/recorded_error.cpp
    explain/report_folder.cpp
    inventory/gpu_report.cpp
    inventory/installs.cpp
    inventory/inventory.cpp
    bench/figures.cpp
    bench/plan.cpp
    bench/run_json.cpp
    bench/run_text.cpp
    bench/runner.cpp
    bench/survey.cpp
    details/cures.cpp
    details/details.cpp
    details/json.cpp
    details/lief_child.cpp
    details/repair.cpp
    details/text.cpp
    symbols/link_tables.cpp
    symbols/symbol_tables.cpp
    share/diagnosis.cpp
    share/folding.cpp
    share/graph_formats.cpp
    share/html.cpp
    share/junit.cpp
    share/layout/alignment.cpp
    share/layout/columns.cpp
    share/layout/crossings.cpp
    share/layout/grid.cpp
    share/layout/layout.cpp
    share/loading_facts.cpp
    share/markdown.cpp
    share/names_in_paths.cpp
    share/picture.cpp
    share/read_report.cpp
    share/share.cpp
    share/sketch.cpp
    share/without_names.cpp
)
add_library(loadlens::core ALIAS loadlens-core)
target_include_directories(loadlens-core PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE .)
target_compile_features(loadlens-core PUBLIC cxx_std_20)
set_source_files_properties(inspect.cpp PROPERTIES COMPILE_DEFINITIONS LOADLENS_VERSION="${PROJECT_VERSION}")
target_link_libraries(loadlens-core PRIVATE loadlens-bench-case ${library_files}
    $<BUILD_INTERFACE:loadlens-dependencies> $<INSTALL_INTERFACE:loadlens::dependencies>)

# Windows spells out Visual C++ names by itself.
if(WIN32)
    target_link_libraries(loadlens-core PRIVATE dbghelp)
elseif(has_llvm_demangle)
    set_source_files_properties(binary/symbol_names.cpp PROPERTIES
        COMPILE_DEFINITIONS LOADLENS_HAS_LLVM_DEMANGLE COMPILE_OPTIONS "-isystem${llvm_headers}")
endif()

# SHA-256. Static where possible: each shared library slows every start of the command line.
if(WIN32)
    target_link_libraries(loadlens-core PRIVATE bcrypt)
else()
    find_library(LOADLENS_NETTLE NAMES libnettle.a nettle REQUIRED)
    target_link_libraries(loadlens-core PRIVATE ${LOADLENS_NETTLE})
endif()

function(embed_knowledge function file)
    set(input ${PROJECT_SOURCE_DIR}/resources/knowledge/${file})
    set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded/${function}.cpp)
    set(script ${CMAKE_CURRENT_SOURCE_DIR}/knowledge/embed.cmake)
    add_custom_command(OUTPUT ${output} DEPENDS ${input} ${script} VERBATIM
        COMMAND ${CMAKE_COMMAND} -DINPUT=${input} -DOUTPUT=${output} -DNAME=${function} -P ${script})
    target_sources(loadlens-core PRIVATE ${output})
endfunction()
embed_knowledge(folders folders.tsv)
embed_knowledge(androidSymbols android-symbols.tsv)
embed_knowledge(benchShapes bench-shapes.tsv)
embed_knowledge(cudaReleases cuda-releases.tsv)
embed_knowledge(errorTexts error-texts.tsv)
embed_knowledge(gpuCards gpu-cards.tsv)
embed_knowledge(javaPackages java-packages.tsv)
embed_knowledge(libraryTraps library-traps.tsv)
embed_knowledge(likelyCauses likely-causes.tsv)
embed_knowledge(linuxPackages linux-packages.tsv)
embed_knowledge(muslExports musl-exports.tsv)
embed_knowledge(nameLists name-lists.tsv)
embed_knowledge(referenceRun reference-run.json)
embed_knowledge(suppliers suppliers.json)
embed_knowledge(windowsDlls windows-dlls.tsv)
embed_knowledge(windowsFunctions windows-functions.tsv)
embed_knowledge(workRates work-rates.tsv)

add_subdirectory(launch)
add_subdirectory(prove)
add_subdirectory(release)
add_subdirectory(snapshot)
loadlens_compile_by_folder(loadlens-core)
loadlens_optimise_lightly(loadlens-core android bench details dotnet fixes gpu inventory launch node project prove release running share snapshot)
target_precompile_headers(loadlens-core PRIVATE <algorithm> <chrono> <fmt/format.h> <functional> <map>
    <nlohmann/json.hpp> <set> <span> <stop_token> <unordered_map> <unordered_set>)
