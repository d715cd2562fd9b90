# One spec for the three programs, which are built already. ./build defines the package_* macros.

# Package the files as they are: no stripping, and no debug packages or their links.
%global __os_install_post %{nil}
%global debug_package %{nil}
%global _build_id_links none
# Formats that RHEL 8's rpm reads, in FIPS mode too.
%global _binary_payload w6.gzdio
%global _binary_filedigest_algorithm 8
# rpmbuild finds the libraries that a program needs. The agents for guests never run on this host.
%global __requires_exclude_from ^/usr/lib/devvm/agents/

Name: %{package_name}
Version: %{package_version}
Release: 1
Summary: %{package_summary}
License: MIT OR Apache-2.0
%if "%{name}" == "devvm-server"
Requires: /usr/bin/kill
Requires(post): /usr/sbin/useradd
%endif

%description
%{package_summary}.

%install
cp -a "%{package_root}/usr" "%{buildroot}"

%files
/usr/bin/%{name}
/usr/share/bash-completion
/usr/share/doc/%{name}
/usr/share/fish
/usr/share/man/man1/*
/usr/share/zsh

%if "%{name}" == "devvm-server"
/usr/lib/devvm
/usr/lib/systemd/system/devvm-server.service

%post
/usr/lib/devvm/set-up-unit

%preun
# The argument is the number of versions that stay installed, so 0 means that this is no upgrade.
[ "$1" != 0 ] || /usr/lib/devvm/take-down-unit

%postun
if [ "$1" = 0 ] && [ -d /run/systemd/system ]; then
    systemctl daemon-reload
fi
%endif
