package osfile

import "io"

// Content is the bytes of a virtual file. Its methods behave as a File's do.
type Content interface {
	io.ReaderAt
	io.Closer
}

// virtual is the part of a File that only a virtual one has.
type virtual struct {
	content Content
	host    *File
}

// Virtual returns a file that the system does not know, such as a member of an archive. Its content
// comes from host, which must stay open for as long as it does, and it changes when host does.
func Virtual(host *File, path string, stamp Stamp, content Content) *File {
	return &File{handle: host.handle, path: path, stamp: stamp, virtual: &virtual{content, host}}
}

// Content returns what a virtual file was made of, or nil.
func (f *File) Content() Content {
	if f.virtual == nil {
		return nil
	}
	return f.virtual.content
}

// Close releases the file. A second call fails, and harms nothing.
func (f *File) Close() error {
	if f.virtual != nil {
		return f.virtual.content.Close()
	}
	return f.handle.Close()
}

// checkHost fails if a virtual file's host has been written to.
func (v *virtual) checkHost() error {
	was := v.host.stamp
	now, err := v.host.Restat()
	if err == nil && (now.Size != was.Size || now.MtimeNS != was.MtimeNS) {
		return Changed(v.host.path, was, now, "it was written to while being read, so repeat the call")
	}
	return err
}
