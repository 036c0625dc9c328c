//! Compiles the Vorbis encoder so that it gives the same bytes on every CPU.
//!
//! `vorbis_rs` comes with a libvorbis whose SSE code divides with `rcpps`, an estimate that differs
//! between makers of CPUs, and it has no switch for that. So the same sources are compiled here as plain
//! C. They are linked whole and ahead of the other copy, from which the linker then takes nothing.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "encode")]
    compile_plain_vorbis();
}

#[cfg(feature = "encode")]
fn compile_plain_vorbis() {
    use std::path::PathBuf;

    const FILES: &str = "analysis bitrate block codebook envelope floor0 floor1 info lookup lpc lsp \
        mapping0 mdct psy registry res0 sharedbook smallft synthesis vorbisenc window";
    let [vorbis_headers, ogg_headers] = ["DEP_VORBIS_INCLUDE", "DEP_OGG_INCLUDE"]
        .map(|name| PathBuf::from(std::env::var_os(name).expect("a -sys crate sets this")));
    let sources = vorbis_headers.with_file_name("lib");
    cc::Build::new()
        .files(FILES.split(' ').map(|it| sources.join(format!("{it}.c"))))
        .includes([&sources, &vorbis_headers, &ogg_headers])
        .define("HAVE_STDINT_H", None)
        .flag("-U__SSE__")
        .flag("-U__SSE2_MATH__")
        // A fused multiply and add rounds once, and only some CPUs have it.
        .flag_if_supported("-ffp-contract=off")
        // Newer compilers refuse this old C without these.
        .flag_if_supported("-Wno-int-conversion")
        .flag_if_supported("-Wno-implicit-int")
        .flag_if_supported("-Wno-return-type")
        .warnings(false)
        .cargo_warnings(false)
        .link_lib_modifier("+whole-archive")
        .compile("plain_vorbis");
}
